import csv
import io

import pytest

from crm.export import spreadsheet_text
from crm.leads import LeadDetails, record_lead
from crm.models import Lead
from forjbot_chat.exchange import Exchange
from forjbot_chat.follow_through import thanks_for_a_contact
from forjbot_chat.models import Turn
from forjbot_core.people import ensure_person
from tests.support.operators import operator_client, queries_of

LIST = "/admin/crm/lead/"


@pytest.fixture
def say(api, bot):
    bot.language = "ru"
    bot.save()

    def say(text):
        assert api.post("chat", {"user": "ivan", "text": text}).status_code == 200
        return api.get("leads").json()["items"]

    return say


def make_lead(bot, user, **details):
    return record_lead(ensure_person(bot, user), LeadDetails(**details))[0]


def rows_of(response):
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_typed_contacts_make_one_lead_with_no_model_and_an_old_number_is_kept(say):
    assert say("где заказ 89161234567?") == []
    say("8 (900) 000-00-00")
    [lead] = say("+79000000000, Ivan@Example.com")
    assert (lead["phone"], lead["email"], lead["other_contacts"]) == ("+79000000000", "ivan@example.com", [])
    [lead] = say("новый номер 8 916 123-45-67")
    assert (lead["phone"], lead["other_contacts"]) == ("+79161234567", ["+79000000000"])


def test_a_number_that_answers_a_request_for_an_order_number_is_no_phone(say, fake_llm):
    fake_llm.say("Назовите номер заказа.")
    say("где моя посылка?")
    assert say("89161234567") == []


def test_the_model_saves_only_what_the_person_gave(say, api, fake_llm):
    fake_llm.say("Наш телефон +7 495 123-45-67.", [("save_lead", {"phone": "+79991112233", "name": "Иван"})])
    assert say("Я Иван") == []
    api.post("users/ivan/messages", {"messages": [{"role": "user", "text": "пишите: ivan@example.com"}]})
    claim = {"name": "Иван Петров", "phone": "+74951234567", "email": "ivan@example.com", "interest": "насос"}
    fake_llm.say("Записал.", [("save_lead", claim)])
    [lead] = say("Хочу насос")
    assert [lead[field] for field in claim] == ["Иван", "", "ivan@example.com", "насос"]


@pytest.mark.parametrize(
    ("text", "thanked"), [("+79000000000", True), ("Any pumps? +79000000000", False), ("42", False)]
)
def test_only_a_bare_contact_is_answered_with_thanks(person, text, thanked):
    assert bool(thanks_for_a_contact(Exchange([Turn(bot=person.bot, user=person, text=text)]), "en")) is thanked


def test_a_bot_with_leads_switched_off_keeps_none(say, bot):
    bot.tool_save_lead = False
    bot.save()
    assert say("+79000000000") == []


def test_the_api_filters_changes_and_deletes_a_bots_own_leads(api, other_api, bot, other_bot):
    lead = make_lead(bot, "a", name="Ana", phone="+79000000000")
    make_lead(bot, "b", name="Bob")
    operator_client("olga", [bot])
    operator_client("outsider", [other_bot])
    changed = api.patch(f"leads/{lead.pk}", {"stage": "won", "owner": "olga", "notes": "Paid"}).json()
    assert (changed["name"], changed["stage"], changed["owner"]) == ("Ana", "won", "olga")
    for wanted in ({"stage": "won"}, {"owner": "olga"}, {"user": "a"}, {"q": "8 (900) 000-00-00"}, {"offset": 1}):
        assert [item["id"] for item in api.get("leads", **wanted).json()["items"]] == [lead.pk]
    for field, value in (("stage", "x"), ("owner", "outsider"), ("phone", "12"), ("email", "x"), ("stag", "won")):
        response = api.patch(f"leads/{lead.pk}", {field: value})
        assert (response.status_code, response.json()["detail"][: len(field)]) == (422, field)
    assert other_api.get("leads").json() == {"items": [], "count": 0}
    assert other_api.delete(f"leads/{lead.pk}").status_code == 404
    assert api.delete(f"leads/{lead.pk}").status_code == 204
    assert api.get("leads").json()["count"] == 1


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), (" @SUM(A1)", "' @SUM(A1)"), ("a;=1+1", "a;'=1+1"), ("a\n- b", "a\n- b"), ("a@b.ru", "a@b.ru")],
)
def test_no_cell_starts_a_formula(text, cell):
    assert spreadsheet_text(text) == cell


def test_the_csv_reads_back_and_follows_the_lists_filters(api, bot, other_bot):
    make_lead(bot, "a", name='=HYPERLINK("x"), Иван', phone="+79000000000")
    Lead.objects.filter(pk=make_lead(bot, "b").pk).update(stage="lost")
    make_lead(other_bot, "c")
    assert [row["user"] for row in rows_of(api.get("leads.csv"))] == ["b", "a"]
    [row] = rows_of(operator_client("olga", [bot], "view_lead").get(f"{LIST}export/?stage__exact=new"))
    assert (row["name"], row["phone"]) == ('\'=HYPERLINK("x"), Иван', "(+7) 9000000000")
    assert operator_client("nobody", [bot]).get(f"{LIST}export/").status_code == 403


def test_the_list_holds_only_own_bots_and_does_not_grow_in_queries(bot, other_bot):
    operator = operator_client("olga", [bot], "view_lead", "change_lead")
    make_lead(bot, "first")
    foreign = make_lead(other_bot, "x", name="Foreign")
    few = queries_of(operator, LIST)
    leads = [make_lead(bot, f"p{number}") for number in range(10)]
    operator.post(LIST, {"action": "take", "_selected_action": [lead.pk for lead in (*leads, foreign)]})
    assert queries_of(operator, LIST) == few
    assert Lead.objects.filter(owner=operator.user).count() == 10
    assert "Foreign" not in operator.get(LIST).text + operator.get(f"{LIST}{foreign.pk}/change/", follow=True).text
