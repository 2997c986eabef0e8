import pytest

from forjbot_core.models import Synonym
from forjbot_core.synonyms import MOST_SYNONYMS
from tests.support.operators import operator_client

PAGE = "/admin/forjbot_core/synonym/"


def pairs(bot):
    return list(bot.synonyms.order_by("pk").values_list("word", "means"))


@pytest.fixture
def operator(bot):
    return operator_client("olga", [bot], "add_synonym", "change_synonym", "delete_synonym")


def test_posting_a_known_word_replaces_its_meaning_for_that_bot_alone(api, other_api):
    first = api.post("synonyms", {"word": " Болгарка\n", "means": "угловая   шлифмашина"})
    assert (first.status_code, first.json()["means"]) == (201, "угловая шлифмашина")
    assert other_api.post("synonyms", {"word": "болгарка", "means": "перец"}).status_code == 201
    assert api.post("synonyms", {"word": "болгарка", "means": "УШМ"}).status_code == 200
    pk = first.json()["id"]
    assert api.get("synonyms").json() == {"items": [{"id": pk, "word": "болгарка", "means": "УШМ"}], "count": 1}
    assert [client.delete(f"synonyms/{pk}").status_code for client in (other_api, api, api)] == [404, 204, 404]
    assert Synonym.objects.get().means == "перец"


@pytest.mark.parametrize(
    ("word", "means", "cause"),
    [
        (" \0", "drill", "both"),
        ("drill", "", "both"),
        ("x" * 101, "drill", "at most 100"),
        ("drill", "x" * 201, "meaning 200"),
        ("Дрель", "дрель ", "its own"),
        ("?!", "drill", "must have letters"),
        ("125", "230", "bare number"),
        ("drill", "—", "letters or digits"),
    ],
)
def test_a_useless_synonym_is_refused_with_its_cause(api, word, means, cause):
    refused = api.post("synonyms", {"word": word, "means": means})
    assert refused.status_code == 422
    assert cause in refused.json()["detail"]
    assert not Synonym.objects.exists()


def test_a_full_list_takes_no_new_word_but_can_be_corrected(api, bot, operator):
    Synonym.objects.bulk_create(Synonym(bot=bot, word=f"word{n}", means="thing") for n in range(MOST_SYNONYMS))
    assert "at most 2000" in api.post("synonyms", {"word": "new", "means": "thing"}).json()["detail"]
    assert "at most 2000" in operator.post(f"{PAGE}add/", {"bot": bot.pk, "word": "new", "means": "thing"}).text
    assert api.post("synonyms", {"word": "word7", "means": "40512"}).status_code == 200


def test_an_operator_adds_finds_edits_and_deletes(bot, operator):
    for word, means in [("болгарка", "УШМ"), ("шурик", "шуруповёрт")]:
        operator.post(f"{PAGE}add/", {"bot": bot.pk, "word": word, "means": means})
    [found] = operator.get(PAGE, {"q": "ушм"}).context["cl"].result_list
    operator.post(f"{PAGE}{found.pk}/change/", {"word": "Болгарка", "means": "угловая  шлифмашина"})
    assert pairs(bot) == [("Болгарка", "угловая шлифмашина"), ("шурик", "шуруповёрт")]
    operator.post(f"{PAGE}{found.pk}/delete/", {"post": "yes"})
    assert pairs(bot) == [("шурик", "шуруповёрт")]


def test_the_console_overwrites_no_other_row_and_reaches_no_other_bot(bot, other_bot, operator):
    bot.synonyms.create(word="болгарка", means="УШМ")
    second = bot.synonyms.create(word="шурик", means="шуруповёрт")
    before, clash = pairs(bot), {"bot": bot.pk, "word": "БОЛГАРКА", "means": "перец"}
    for address in ("add/", f"{second.pk}/change/"):
        assert operator.post(PAGE + address, clash).context["errors"] == [
            ["“болгарка” is already listed. Edit that synonym instead."]
        ]
    assert operator.post(f"{PAGE}add/", clash | {"bot": other_bot.pk}).context["errors"]
    assert (pairs(bot), pairs(other_bot)) == (before, [])
