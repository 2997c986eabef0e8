import pytest
from hypothesis import given
from hypothesis import strategies as st

from crm.loyalty import read_adjustment
from crm.models import ScoreChange
from forjbot_chat.inline import chat_now
from forjbot_core.people import ensure_person
from tests.support.operators import operator_client, queries_of


@pytest.fixture
def adjust(api, fake_llm):
    def adjust(*deltas):
        fake_llm.say("Noted.", [("adjust_metric", {"metric_delta": delta, "reason": "pleased"}) for delta in deltas])
        assert api.post("chat", {"user": "ann", "text": "Thanks"}).json()["reply"] == "Noted."
        return api.get("users/ann/loyalty").json()

    return adjust


@pytest.mark.parametrize(
    ("deltas", "score"), [([3], 53), ([100], 60), ([-(10**40)], 40), (["-4"], 46), ([2.6], 53), ([8, 8, 8], 60)]
)
def test_a_turn_moves_the_score_by_at_most_ten(adjust, deltas, score):
    log = adjust(*deltas)
    assert log["metric_score"] == score == 50 + sum(line["delta"] for line in log["items"])
    assert [line["reason"] for line in log["items"]] == ["pleased"] * len(deltas)


@pytest.mark.parametrize("junk", ["abc", None, True, [5], "nan"])
def test_junk_is_ignored_and_logged_with_its_reason(adjust, junk):
    log = adjust(junk)
    [line] = log["items"]
    assert (log["metric_score"], line["delta"], line["reason"]) == (50, 0, "pleased")
    assert line["note"] == f"Ignored: {junk!r} is not a number."


@given(st.lists(st.one_of(st.integers(), st.floats(), st.text(), st.none()), max_size=8))
def test_no_run_of_calls_adds_up_to_more_than_ten(requests):
    total = 0
    for requested in requests:
        total += read_adjustment(requested, total).delta
        assert -10 <= total <= 10


def test_the_score_stays_on_its_scale_and_reaches_the_prompt(adjust, api, bot, fake_llm):
    bot.system_prompt = "Loyalty is {metric_score}."
    bot.save()
    adjust(0)
    assert api.put("users/ann/loyalty", {"metric_score": 97, "reason": "A regular"}).json()["delta"] == 47
    log = adjust(10)
    assert "Loyalty is 97" in fake_llm.requests[-1]["messages"][0]["content"]
    assert [(line["source"], line["delta"], line["score"]) for line in log["items"]] == [
        ("model", 3, 100),
        ("api", 47, 97),
    ]


def test_groups_and_test_chats_keep_no_score_and_no_lead(bot, fake_llm):
    calls = [("adjust_metric", {"metric_delta": 5, "reason": "x"}), ("save_lead", {"phone": "+79000000000"})]
    for person in (ensure_person(bot, "console:1"), ensure_person(bot, "telegram:-5", is_group=True)):
        fake_llm.say("Noted.", calls)
        chat_now(person, "Call +79000000000")
    assert not ScoreChange.objects.exists()
    assert not bot.leads.exists()


def test_the_api_names_what_is_wrong_with_a_score(api, other_api, person):
    response = api.put("users/customer-1/loyalty", {"metric_score": 101, "reason": "x"})
    assert (response.status_code, response.json()["detail"]) == (422, "metric_score must be from 0 to 100.")
    assert other_api.get("users/customer-1/loyalty").status_code == 404


def test_an_operator_sets_a_score_only_with_the_permission_and_in_their_own_bot(bot, other_bot, person):
    url, form = f"/admin/crm/scorechange/person/{person.pk}/", {"score": 80, "reason": "Came to the shop"}
    both = ("view_scorechange", "add_scorechange")
    outsider, operator = operator_client("outsider", [other_bot], *both), operator_client("olga", [bot], *both)
    assert outsider.post(url, form).status_code == 404
    assert operator_client("viewer", [bot], "view_scorechange").post(url, form).status_code == 403
    assert "Came to the shop" in operator.post(url, form, follow=True).text
    assert list(person.score_changes.values_list("score", "note")) == [(80, "olga")]
    assert "Came to the shop" not in outsider.get("/admin/crm/scorechange/").text

    few = queries_of(operator, "/admin/crm/scorechange/")
    for number in range(10):
        ensure_person(bot, f"p{number}").score_changes.create(source="model", delta=1, score=51)
    assert queries_of(operator, "/admin/crm/scorechange/") == few
