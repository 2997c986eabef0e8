"""An approved answer can be changed and withdrawn, and keeps nothing of a person who is erased."""

import pytest
from django.db import connection
from playwright.sync_api import expect

from forjbot_chat.gaps.models import Gap
from forjbot_chat.gaps.personal_details import details_in
from forjbot_core.people import ensure_person
from knowledge.files.store import store_for
from knowledge.models import Project, Suggestion
from knowledge.suggestions import approve_suggestion, edit_suggestion, file_suggestion, reject_suggestion
from tests.support.forms import form_in, notices

ASKED = "Меня зовут Мария Кузнецова, живу на ул. Тополиная 17. Вы привозите пианино по субботам?"


@pytest.fixture
def gap(ask, shop):
    ask(ASKED)
    return Gap.objects.get()


def answer(api, gap, method="post", **body):
    filed = getattr(api, method)(f"gaps/{gap.pk}/answer", *([body] if body else []))
    return Suggestion.objects.get(pk=filed.json()["suggestion_id"])


def records():
    return list(store_for(Project.objects.get().path).snapshot().records.values())


def traces_of(*words):
    with connection.cursor() as cursor:
        places = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT 1 FROM {table} t WHERE t::text ~* %s LIMIT 1", ["|".join(words)])
            places += [table] * cursor.rowcount
    files = {
        file: f"{file} {file.read_text(encoding='utf-8')}".lower() for file in Project.objects.get().path.rglob("*.md")
    }
    return places + [file for file, text in files.items() if any(word in text for word in words)]


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        (ASKED, "Вы привозите пианино по субботам?"),
        ("Hi, I'm Anna Lee, 12 Baker Street, London. Do you deliver on Sundays?", "Do you deliver on Sundays?"),
        ("Sou a Joana Reis, moro na Rua das Flores 40, vocês entregam no domingo?", "vocês entregam no domingo?"),
        ("я иван петров, живу на ленина 5, можно оплатить картой?", "можно оплатить картой?"),
        ("я иван петров живу на ленина 5 можно ли оплатить картой", ""),
        ("Можно доставить Ольге Серовой завтра?", "Можно доставить завтра?"),
        ("Do you sell Bosch drills?", "Do you sell Bosch drills?"),
        ("Can I return it after 14 days?", "Can I return it after 14 days?"),
        ("Есть ли рассрочка на 6 месяцев?", "Есть ли рассрочка на 6 месяцев?"),
    ],
)
def test_a_default_title_keeps_the_question_and_leaves_the_person(person, asked, title):
    assert details_in(asked, person).question == title


def test_a_known_name_is_left_out_in_any_case_or_form(bot):
    person = ensure_person(bot, "p", display_name="Ольга Серова")
    assert details_in("можно чек для ольги серовой?", person).question == "можно чек для?"


def test_a_question_that_is_all_details_is_titled_by_its_answer(ask, api, shop):
    ask("я иван петров живу на ленина 5 можно ли привезти пианино")
    assert answer(api, Gap.objects.get(), answer="Пианино возим.").title == "Пианино возим."


@pytest.mark.parametrize("later", ["nothing", "retitled", "withdrawn", "replaced"])
def test_erasure_cleans_an_answer_that_holds_the_persons_words(api, ask, gap, later):
    reject_suggestion(answer(api, gap, question=ASKED, answer="Нет."), by="ana")
    approved = approve_suggestion(answer(api, gap, question=ASKED, answer="Пианино привозим за 900 ₽."), by="ana")
    assert "900" in ask("Привозите пианино по субботам?", user="stranger")["reply"]
    if later == "retitled":
        approve_suggestion(
            answer(api, gap, "put", question="Привозите пианино по субботам?", answer=approved.body), by="ana"
        )
    elif later == "withdrawn":
        approve_suggestion(answer(api, gap, "delete"), by="ana")
    elif later == "replaced":
        body = f"Пианино привозим за 950 ₽.\n\nSupersedes: {approved.record_id}"
        approve_suggestion(file_suggestion(approved.project, "entity", ASKED, body, origin="console"), by="ana")
    words = ("кузнецова", "тополиная", "kuznetsova")
    assert traces_of(*words)

    assert api.delete("users/customer-1").status_code == 204
    assert traces_of(*words) == []
    reply = ask("Привозите пианино по субботам?", user="next")["reply"]
    assert ("900" in reply, "950" in reply) == (later in ("nothing", "retitled"), later == "replaced")


def test_what_may_be_a_product_stays_until_a_reviewer_decides(api, ask, shop, signed_in):
    ask("Do you sell Stanley Fatmax?")
    approve_suggestion(answer(api, Gap.objects.get(), answer="We order Stanley Fatmax in a week."), by="ana")
    page = signed_in("owner", shop).get(f"/admin/forjbot_core/enduser/{shop.people.get().pk}/delete/")
    assert "was written to their question" in page.text
    api.delete("users/customer-1")
    assert [record.body for record in records()] == ["We order Stanley Fatmax in a week."]
    assert Suggestion.objects.get(status="pending").body == "We order … in a week."


def test_an_operators_change_waits_for_approval(api, gap, signed_in):
    approve_suggestion(answer(api, gap, answer="За 900 ₽."), by="ana")
    operator, address = signed_in("operator", gap.bot), f"/admin/gaps/gap/{gap.pk}/change/"
    for typed in ({"action": "suggest", "answer": "За 950 ₽."}, {"action": "withdraw"}):
        operator.post(address, form_in(operator.get(address), "seen") | typed)
    assert operator.post(address, {"action": "publish", "answer": "За 1 ₽."}).status_code == 403
    assert [record.body for record in records()] == ["За 900 ₽."]
    assert set(Suggestion.objects.filter(status="pending").values_list("action", flat=True)) == {"edit", "retire"}


def test_an_answer_that_changed_is_not_approved_from_the_questions_page(api, gap, admin_client):
    filed, address = answer(api, gap, answer="За 900 ₽."), f"/admin/gaps/gap/{gap.pk}/change/"
    form = form_in(admin_client.get(address), "seen_answer")
    edit_suggestion(filed, filed.type, filed.title, "Бесплатно.")
    page = admin_client.post(address, form | {"action": "approve"})
    assert "changed this suggestion" in page.text and "Бесплатно." in page.text and records() == []


def test_sending_a_rejected_answer_again_is_pointed_out(api, gap, signed_in):
    reject_suggestion(answer(api, gap, answer="Нет."), by="ana")
    operator, address = signed_in("operator", gap.bot), f"/admin/gaps/gap/{gap.pk}/change/"
    page = operator.post(address, form_in(operator.get(address), "seen") | {"action": "suggest"}, follow=True)
    assert "ana rejected the same text" in notices(page)


def test_an_owner_writes_corrects_and_withdraws_an_answer_in_russian(transactional_db, gap, ask, signed_in, phone_of):
    with phone_of(signed_in("owner", gap.bot), "ru") as page:
        for price in ("900", "950"):
            page.goto(f"/admin/gaps/gap/{gap.pk}/change/")
            expect(page.locator("#id_question")).to_have_value("Вы привозите пианино по субботам?")
            page.locator("#id_answer").fill(f"Пианино привозим за {price} ₽.")
            page.get_by_role("button", name="Сохранить и одобрить").click()
            page.wait_for_url("**/gaps/gap/")
            assert price in ask("Привозите пианино по субботам?", user=price)["reply"]
        page.goto(f"/admin/gaps/gap/{gap.pk}/change/")
        page.get_by_role("button", name="Отозвать").click()
        expect(page.get_by_text("Вопросу снова нужен ответ")).to_be_visible()
    assert (records(), Gap.objects.with_state().get(pk=gap.pk).state) == ([], "open")
