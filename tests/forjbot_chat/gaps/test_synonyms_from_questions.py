import pytest
from playwright.sync_api import expect

from forjbot_chat.gaps.models import Gap
from forjbot_chat.models import Turn
from forjbot_core.models import Synonym
from tests.support.documents import give_documents
from tests.support.operators import MARKUP, operator_client

QUESTION = "Есть ли болгарка?"
FORM = {"action": "synonyms", "word": ["болгарка", ""], "means": ["угловая шлифмашина", ""], "close": "on"}


@pytest.fixture
def gap(ask, shop, run_jobs):
    ask(QUESTION)
    run_jobs()
    trace_unknown(["Болгарка"])
    return Gap.objects.get()


@pytest.fixture
def page(gap):
    return f"/admin/gaps/gap/{gap.pk}/change/"


@pytest.fixture
def answerable(gap):
    give_documents(gap.bot, grinders="# Угловая шлифмашина\n\nУгловая шлифмашина есть в наличии.")


def trace_unknown(words):
    Turn.objects.update(trace={"search": {"unknown": words}})


def state():
    return Gap.objects.with_state().get().state


def test_one_click_saves_the_word_closes_the_question_and_leads_to_the_test_chat(browser_page, page, answerable):
    browser_page.goto(page)
    browser_page.get_by_label("болгарка").fill("угловая шлифмашина")
    browser_page.keyboard.press("Enter")
    expect(browser_page.get_by_text("The bot now finds an answer in grinders.md")).to_be_visible()
    assert (str(Synonym.objects.get()), state()) == ("болгарка → угловая шлифмашина", "answered")
    browser_page.get_by_role("link", name="Ask it again").click()
    expect(browser_page.get_by_label("Message")).to_have_value(QUESTION)


def test_a_synonym_that_finds_nothing_leaves_the_question_open(admin_client, page, fake_llm):
    shown = admin_client.post(page, FORM | {"means": ["бетономешалка", ""]}, follow=True)
    assert "still finds no answer" in shown.text
    assert shown.context["synonyms"]["rows"] == [("болгарка", "бетономешалка"), ("", "")]
    assert (state(), fake_llm.requests) == ("open", [])


def test_the_operator_may_keep_it_open_or_bring_it_back(admin_client, page, answerable):
    admin_client.post(page, {name: value for name, value in FORM.items() if name != "close"})
    assert state() == "open"
    admin_client.post(page, FORM)
    assert state() == "answered"
    admin_client.post(page, {"action": "reopen"})
    assert state() == "open"


def test_a_question_that_fails_again_comes_back(admin_client, page, answerable, ask, api, fake_llm, run_jobs):
    admin_client.post(page, FORM)
    assert api.get("gaps").json()["count"] == 0
    fake_llm.say("Не знаю.")
    ask(QUESTION, user="second")
    run_jobs()
    assert [item["times"] for item in api.get("gaps").json()["items"]] == [2]


@pytest.mark.parametrize("trace", [None, {"search": {"query": QUESTION}}])
def test_without_traced_words_the_questions_own_are_offered(admin_client, page, trace):
    Turn.objects.update(trace=trace)
    shown = admin_client.get(page)
    assert shown.context["synonyms"]["rows"] == [("", "")]
    assert '<option value="болгарка">' in shown.text


def test_a_refusal_saves_nothing_and_keeps_what_was_typed_as_text(admin_client, page):
    shown = admin_client.post(page, FORM | {"word": ["болгарка", "125"], "means": [MARKUP, "230"]})
    assert "bare number" in shown.text and MARKUP not in shown.text
    assert shown.context["synonyms"]["rows"] == [("болгарка", MARKUP), ("125", "230")]
    assert "Give both" in admin_client.post(page, FORM | {"means": ["", " "]}).text
    assert not Synonym.objects.exists()


def test_it_needs_the_right_to_write_synonyms_on_that_bot(gap, page, other_bot):
    writer = operator_client("writer", [gap.bot], "change_gap")
    outsider = operator_client("outsider", [other_bot], "change_gap", "add_synonym", "change_synonym")
    assert "Save and search again" not in writer.get(page).text
    assert [client.post(page, FORM).status_code for client in (writer, outsider)] == [403, 302]
    assert not Synonym.objects.exists()
