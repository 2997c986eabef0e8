import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from forjbot_core.search import SearchQuery, leg_scores


def test_scores_are_bm25(shelf):
    shelf.add("pump pump valve", "pump hose", "filter")

    idf = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    assert shelf.word_scores("pump") == {
        "pump pump valve": idf * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2)),
        "pump hose": idf * 2.2 / (1 + 1.2),
    }


def test_a_question_need_not_match_every_word(shelf):
    shelf.add("Delivery takes two days", "The warranty lasts a year")

    assert shelf.find("How long does your warranty on pumps last?") == ["The warranty lasts a year"]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Гарантия на насосы", "насосу"),
        ("Угловой диван", "дивана"),
        ("Брат Иван", "Ивану"),
        ("Ёлочные игрушки", "елочная"),
        ("За\u0301мок на две\u00adри", "дверь замок"),
        ("Чаи\u0306ники", "чайник"),
        ("Informações úteis", "informacao"),
        ("Aceitamos cartões", "cartao"),
        ("Formas de pagamento", "PAGAMENTOS"),
        ("Shipping policies", "policy"),
        ("Installed ﬁlters", "filter"),
        ("Цена 1250,50", "1250.50"),
        ("Costs 4,500", "4500"),
        ("保修两年", "保修"),
        ("keep_sessions in redis", "session"),
    ],
)
def test_forms_of_a_word_match(shelf, text, question):
    shelf.add(text, "unrelated")

    assert shelf.find(question) == [text]


@pytest.mark.parametrize("language", ["ru", "pt", "en"])
def test_mixed_languages_are_found_whatever_the_bot_speaks(shelf, language):
    mixed = "Насосы, batteries e garantias"
    shelf.add(mixed, "unrelated")
    shelf.bot.language = language

    assert [shelf.find(word) for word in ("насос", "battery", "garantia")] == [[mixed]] * 3


def test_an_edited_row_is_found_only_by_its_new_words(shelf):
    note, _ = shelf.add("old price", "old stock")
    shelf.edit(note, "new price")

    assert shelf.find("old") == ["old stock"]
    assert shelf.find("new") == ["new price"]


def test_a_huge_row_is_indexed_to_its_end(shelf):
    shelf.add("pump " * 70_000 + "x" * 5000 + " valve", "")

    assert len(shelf.find("valve")) == len(shelf.find("pump")) == 1


def test_a_query_can_change_its_words_and_keep_its_vector(shelf, fake_embedder, run_jobs):
    pump, valve = shelf.add("pump", "valve")
    run_jobs()

    scores = leg_scores(shelf.rows, shelf.bot.id, SearchQuery.build("pump").with_words("valve")).by_id()

    assert scores[valve.id][0] > scores[pump.id][0]
    assert scores[pump.id][1] > scores[valve.id][1]


def test_no_query_text_causes_an_error(shelf, fake_embedder, run_jobs):
    shelf.add("Насос AB-1234", "pump", "bomba")
    run_jobs()
    fragments = st.sampled_from(["ab", "АВ", "-", " ", "12", "%s", "'", "\\", "\0", "\ud800", "&", "{", "İ", "²", "ß"])

    @given(st.text(st.characters()) | st.lists(fragments).map("".join), st.sampled_from(["score", "rrf"]))
    @example("", "score")
    @example("?!... -- ()", "rrf")
    @example("a1-" * 35_000, "score")
    @example("я" * 100_000, "score")
    def search(text, fusion):
        result = shelf.search(text, fusion=fusion)
        assert all(math.isfinite(hit.score) for hit in result.hits)
        assert result.degraded == []

    search()


def test_the_question_at_the_end_of_a_long_message_counts(shelf):
    shelf.add("warranty terms", "unrelated")

    assert shelf.find("blah " * 20_000 + "and the warranty?") == ["warranty terms"]
