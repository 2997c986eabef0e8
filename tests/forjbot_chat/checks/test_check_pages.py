import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from forjbot_chat.channels.inbox import Incoming, Party, accept
from forjbot_chat.checks.models import Answer, Check, Run
from tests.support.data import MARKER
from tests.support.documents import give_documents
from tests.support.fake_llm import failure
from tests.support.operators import operator_client, queries_of
from tests.support.replies import answer_queued

LIST, START = "/admin/checks/check/", "/admin/checks/run/start/"


@pytest.fixture
def operator(bot):
    client = operator_client("operator", [bot])
    client.user.groups.add(Group.objects.get_or_create(name="operator")[0])
    return client


def save_from(client, turn):
    """Saves the form as it is offered."""
    address = f"{LIST}add/?turn={turn.pk}"
    offered = client.get(address).context["adminform"].form.initial
    fields = {**offered, "earlier": "\n".join(offered["earlier"]), "must": "OK", "answerable": "on"}
    assert client.post(address, fields).status_code == 302
    return Check.objects.latest("pk")


def test_a_check_from_a_persons_reply_is_exported_and_erased_with_them(bot, api, ask, operator, run_all, fake_llm):
    for text in ("I am Zqxwvyk", "Delivery to Lima?", "Thanks"):
        ask(text)
    check = save_from(operator, bot.turns.get(text="Delivery to Lima?"))
    assert check.as_case().turns == ("I am Zqxwvyk", "Delivery to Lima?")
    run_all()
    export = api.get("users/customer-1/export").json()
    assert (export["checks"][0]["question"], export["answers_to_checks"][0]["reply"]) == ("Delivery to Lima?", "OK")
    api.delete("users/customer-1")
    assert not Check.objects.exists()
    assert not Answer.objects.exists()
    assert "Lima" not in str(operator.user.logentry_set.values_list("object_repr", "change_message"))


def test_a_check_from_a_group_holds_only_its_authors_words(bot, api, operator):
    for number, (author, text) in enumerate([("1", "I keep bees"), ("2", "I keep cats"), ("1", "Any hives?")]):
        turn = accept(bot, Incoming("telegram", str(number), Party("-1", "Club", is_group=True), text, Party(author)))
        answer_queued()
    assert save_from(operator, turn).earlier == ["I keep bees"]
    api.delete("users/telegram:1")
    assert not Check.objects.exists()


def test_a_check_from_the_test_chat_outlives_starting_over(bot, operator):
    operator.post("/admin/chat/", {"text": "Delivery to Lima?"})
    save_from(operator, bot.turns.get())
    operator.post("/admin/chat/", {"clear": ""})
    assert not bot.turns.exists()
    assert bot.checks.get().question == "Delivery to Lima?"


def test_the_form_edits_refuses_a_duplicate_and_deletes(bot, add, operator, run_all):
    add("Delivery?", "390")
    page = f"{LIST}{add('Warranty?', '24', history=[{'role': 'user', 'text': 'Hi'}], kind='terms')}/"
    assert operator.post(f"{page}change/", {"question": "Warranty?", "must": "36\r\n\r\n months "}).status_code == 302
    check = bot.checks.get(question="Warranty?")
    assert (check.must, check.answerable, check.kind, len(check.history)) == (["36", "months"], False, "terms", 1)
    assert "already has a check" in operator.post(f"{LIST}add/", {"bot": bot.pk, "question": "Delivery?"}).text
    run_all()
    operator.post(f"{page}delete/", {"post": "yes"})
    assert bot.checks.get().question == "Delivery?"


def test_the_import_page_names_the_row(bot, operator):
    def upload(text):
        return operator.post(f"{LIST}import/", {"bot": bot.pk, "file": SimpleUploadedFile("a.csv", text)}, follow=True)

    assert "Nothing was imported. a.csv: row 3" in upload(b"question,must\nDelivery?,390\n,24").text
    assert "Added: 1." in upload(b"question,must\nDelivery?,390").text


def test_a_double_click_starts_one_run_even_if_it_is_over_by_the_second(bot, add, operator, run_jobs):
    add("Delivery?")
    first = operator.post(START, {"bot": bot.pk, "csrfmiddlewaretoken": "one"}).url
    run_jobs()
    assert operator.post(START, {"bot": bot.pk, "csrfmiddlewaretoken": "one"}).url == first
    second = operator.post(START, {"bot": bot.pk, "csrfmiddlewaretoken": "two"}).url
    assert "No worker seen" in operator.get(second).text
    operator.post(second)  # Stop
    assert Run.objects.count() == 1


def test_the_page_of_a_run_without_its_model_says_so(add, operator, run_all, fake_llm):
    add("Delivery?")
    fake_llm.responder = lambda body: failure(404, "no such model")
    page = operator.get(f"/admin/checks/run/{run_all()['id']}/change/").text
    assert "This run is incomplete" in page
    assert "no such model" in page


def test_a_pass_that_leans_on_the_source_is_set_apart(bot, add, operator, run_all, fake_llm):
    give_documents(bot, delivery="# Delivery\n\nCourier delivery, article VS-17, costs 390 roubles.")
    add("How much does courier delivery cost?", "VS-17")
    fake_llm.say("Courier delivery costs 390 roubles.")
    page = operator.get(f"/admin/checks/run/{run_all()['id']}/change/").text
    assert "Passing, with something only in the source: 1" in page


def test_another_bots_checks_and_replies_are_out_of_reach(bot, other_bot, add, ask, operator):
    add("Secret?")
    ask("Secret?")
    operator.user.bots.set([other_bot])
    assert operator.get(f"{LIST}add/?turn={bot.turns.get().pk}").status_code == 404
    assert operator.post(START, {"bot": bot.pk}).status_code == 404
    operator.post(f"{LIST}add/", {"bot": bot.pk, "question": "Mine?"})
    operator.post(f"{LIST}import/", {"bot": bot.pk, "file": SimpleUploadedFile("a.csv", b"question,must\nMine?,1")})
    assert Check.objects.count() == 1
    viewer = operator_client("viewer", [bot], "view_check", "view_run")
    assert "Secret?" in viewer.get(f"{LIST}{bot.checks.get().pk}/change/").text
    assert (viewer.post(START, {"bot": bot.pk}).status_code, viewer.get(f"{LIST}import/").status_code) == (403, 403)


def test_more_checks_cost_no_more_queries(add, operator, run_all):
    def queries():
        return [queries_of(operator, page) for page in (f"/admin/checks/run/{run_all()['id']}/change/", LIST)]

    add("Delivery?", "390")
    before = queries()
    for number in range(10):
        add(f"Question {number}?", "390")
    assert queries() == before


def test_from_a_reply_to_a_run_that_shows_what_changed(browser_page, bot, ask, fake_llm, run_jobs):
    page = browser_page

    def run_all():
        page.get_by_role("button", name="Run all").click()
        expect(page.locator("#summary")).to_contain_text("Asked: 0 of 1.")
        run_jobs()

    fake_llm.default = f"It costs 390. {MARKER}"
    ask("Hello")
    page.goto(f"/admin/forjbot_chat/turn/{ask(f'How much is delivery? {MARKER}')['turn_id']}/change/")
    page.get_by_role("link", name="Save as a check").click()
    expect(page.get_by_label("Messages before the question")).to_have_value("Hello")
    page.get_by_label("Must hold").fill("390")
    page.get_by_role("button", name="Save", exact=True).click()
    run_all()
    assert bot.checks.get().user.public_id == "customer-1"
    expect(page.locator("#summary")).to_contain_text("Passed: 1.")

    fake_llm.default = "It costs 450."
    run_all()
    expect(page.locator("#newly_failing .side")).to_contain_text([f"It costs 390. {MARKER}", "It costs 450."])
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
