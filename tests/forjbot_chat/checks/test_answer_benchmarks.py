from benchmarks import answering, mtrag, shop
from forjbot_chat.checks.cases import make_case
from tests.support.documents import give_documents


def test_the_request_that_counts_is_the_last_turns(bot):
    with answering.scripted_model() as model:
        request = answering.first_request(model, bot, ["Do you deliver?", "How much is it?"])
    assert "How much is it?" in request[-1]["content"]


def test_shop_judges_by_must_and_counts_must_not_apart(bot):
    give_documents(bot, delivery="# Delivery\n\nCourier delivery costs 390 roubles, or 520 to Kazan.")
    question = {"question": "How much does courier delivery cost?"}
    cases = [make_case({**question, "must": "390", "must_not": "520"}), make_case({**question, "must": "777"})]
    scored = shop.score(bot, cases)
    assert [(each.verdict, each.unseen, each.result.forbidden) for each in scored] == [
        ("right", [], ("520",)),
        ("wrong", ["777"], ()),
    ]


def test_a_passage_is_shown_by_its_half_or_600_letters_in_any_markup():
    def passage(words):
        return " ".join(f"word{number:06}" for number in range(words))  # ten letters each

    assert mtrag.is_shown(passage(40), passage(20).replace(" ", "\n* "))
    assert not mtrag.is_shown(passage(40), passage(19))
    assert mtrag.is_shown(passage(200), passage(60))
    assert not mtrag.is_shown(passage(200), passage(59))
