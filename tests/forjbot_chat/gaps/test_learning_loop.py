import pytest
from django.core.management import call_command

from forjbot_chat.gaps.models import Gap, Question
from knowledge.models import Project, Suggestion
from knowledge.projects import register
from knowledge.suggestions import approve_suggestion, reject_suggestion
from tests.support.operators import operator_client, queries_of

LIST = "/admin/gaps/gap/"
QUESTION, ANSWER = "Есть ли рассрочка?", "Рассрочка на 6 месяцев без процентов."


@pytest.fixture
def gap(ask, shop, run_jobs):
    assert ask(QUESTION)["sources"] == []
    run_jobs()
    return Gap.objects.get()


def test_an_approved_answer_is_a_record_that_only_this_bot_cites(ask, api, other_api, gap, run_jobs):
    filed = api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER}).json()
    assert filed["state"] == "in_review"
    assert ask(QUESTION, user="second")["sources"] == []
    call_command("knowledge", "approve", str(filed["suggestion_id"]))
    run_jobs()

    answered = ask("А рассрочка у вас есть?", user="third")
    assert ANSWER in answered["reply"]
    assert ANSWER in answered["sources"][0]["text"]
    [file] = (gap.bot.knowledge_projects.get().path / ".knowledge").glob("*/*.md")
    assert ANSWER in file.read_text(encoding="utf-8")
    assert api.get("gaps").json()["items"] == []
    detail = api.get(f"gaps/{gap.pk}").json()
    assert (detail["state"], [one["user"] for one in detail["wordings"]]) == ("answered", ["second", "customer-1"])
    assert other_api.post("chat", {"user": "a", "text": QUESTION}).json()["sources"] == []
    assert other_api.get(f"gaps/{gap.pk}").status_code == 404


def test_the_askers_contacts_stay_out_of_the_record(ask, api):
    ask("Hello! Do you sell XZ-900? +7 (900) 000-00-00, ann@example.com")
    api.post(f"gaps/{Gap.objects.get().pk}/answer", {"answer": "No."})
    assert Suggestion.objects.get().title == "Do you sell XZ-900?"


def test_a_rejected_answer_opens_the_gap_again(api, gap):
    api.post(f"gaps/{gap.pk}/answer", {"answer": "Нет."})
    assert api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER}).status_code == 422
    reject_suggestion(Suggestion.objects.get(), by="olga")
    assert api.get("gaps").json()["count"] == 1
    assert api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER}).status_code == 201
    assert Project.objects.count() == 1


def test_a_question_that_fails_again_after_its_answer_is_listed_anew(ask, api, gap, fake_llm, run_jobs):
    api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER})
    approve_suggestion(Suggestion.objects.get(), by="olga")
    fake_llm.say("Не знаю.")
    ask(QUESTION)
    run_jobs()
    assert [item["times"] for item in api.get("gaps").json()["items"]] == [1]


def test_an_answer_goes_only_to_a_linked_project(api, gap, tmp_path):
    assert api.post(f"gaps/{gap.pk}/answer", {"answer": " "}).status_code == 422
    assert not Project.objects.exists()
    first, second, _unlinked = (register(tmp_path / name) for name in ("first", "second", "unlinked"))
    gap.bot.knowledge_projects.set([first, second])
    for slug in ("", "unlinked"):
        refused = api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER, "project": slug})
        assert refused.json()["detail"] == "project must be one that is linked to this bot: first, second."
    api.post(f"gaps/{gap.pk}/answer", {"answer": ANSWER, "project": "second"})
    assert Suggestion.objects.get().project == second


def test_suggesting_and_approving_need_their_own_permissions(gap, other_bot):
    page, form = f"{LIST}{gap.pk}/change/", {"question": QUESTION, "answer": ANSWER}
    viewer = operator_client("viewer", [gap.bot], "view_gap")
    writer = operator_client("writer", [gap.bot], "change_gap")
    reviewer = operator_client("reviewer", [gap.bot], "change_gap", "review_suggestion")
    outsider = operator_client("outsider", [other_bot], "change_gap", "review_suggestion")
    assert QUESTION in viewer.get(page).text
    assert QUESTION not in outsider.post(page, {**form, "action": "publish"}, follow=True).text
    assert viewer.post(page, {**form, "action": "suggest"}).status_code == 403
    assert writer.post(page, {**form, "action": "publish"}).status_code == 403
    assert not Suggestion.objects.exists()
    writer.post(page, {**form, "action": "suggest"})
    latecomer = operator_client("latecomer", [gap.bot], "change_gap", "review_suggestion")
    assert [client.post(page, {"action": "approve"}).status_code for client in (writer, latecomer)] == [403, 403]
    reviewer.post(page, {"action": "approve"})
    assert list(Suggestion.objects.values_list("status", "reviewed_by")) == [("approved", "reviewer")]


def test_an_operator_merges_splits_and_dismisses(ask, gap, run_jobs):
    operator = operator_client("olga", [gap.bot], "change_gap")
    few = queries_of(operator, LIST)
    for text in ("А в кредит можно?", "Платить частями можно?", "Вы нанимаете?"):
        ask(text, user=text)
    assert queries_of(operator, LIST) == few
    operator.post(LIST, {"action": "merge", "_selected_action": list(Gap.objects.values_list("pk", flat=True))})
    stray = Question.objects.latest("pk")
    operator.post(f"{LIST}{gap.pk}/change/", {"action": f"split-{stray.pk}"})
    run_jobs()
    assert sorted(one.times for one in Gap.objects.described()) == [1, 3]
    assert QUESTION in operator.get(f"{LIST}?q=кредит").text
    operator.post(LIST, {"action": "dismiss", "_selected_action": [gap.pk]})
    assert QUESTION not in operator.get(LIST).text
    assert QUESTION in operator.get(f"{LIST}?state=dismissed").text
