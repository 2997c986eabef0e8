import pytest

from forjbot_core.search import SearchQuery

TEXTS = ["red pump", "red red valve hose", "blue pump pump pump", "green filter"]


@pytest.fixture
def stock(shelf, fake_embedder, run_jobs):
    shelf.add(*TEXTS)
    run_jobs()
    return shelf


def test_rrf_is_the_sum_of_reciprocal_ranks_with_k_60(stock):
    hits = stock.search("red pump", fusion="rrf").hits

    assert [(hit.row.text, hit.word_rank, hit.vector_rank) for hit in hits] == [
        ("red pump", 1, 1),
        ("blue pump pump pump", 2, 2),
        ("red red valve hose", 3, 3),
        ("green filter", None, 4),
    ]
    assert [hit.score for hit in hits] == pytest.approx([2 / 61, 2 / 62, 2 / 63, 1 / 64])


def test_ranks_count_only_the_rows_of_the_queryset(stock):
    [hit] = stock.search("red pump", rows=stock.rows.exclude(text="red pump"), fusion="rrf", limit=1).hits

    assert (hit.word_rank, hit.vector_rank, hit.score) == (1, 1, pytest.approx(2 / 61))


def test_score_fusion_reports_both_legs(stock):
    result = stock.search("red pump", limit=2)

    assert (result.legs, result.degraded) == (["words", "vectors"], [])
    assert [hit.row.text for hit in result.hits] == ["red pump", "blue pump pump pump"]
    assert result.hits[0].cosine == pytest.approx(1, abs=0.001)
    assert result.hits[0].score > result.hits[1].score


def test_a_row_without_its_vector_can_still_come_first(stock):
    stock.add("green filter cartridge")

    assert stock.find("filter cartridge")[0] == "green filter cartridge"


def test_an_unknown_fusion_is_refused(stock):
    with pytest.raises(ValueError, match="'score' or 'rrf'"):
        stock.search("pump", fusion="best")


def test_a_query_is_embedded_once_and_a_search_takes_four_statements(stock, fake_embedder, django_assert_num_queries):
    query = SearchQuery.build("pump please")
    stock.rows.search(stock.bot.id, query, limit=3)

    with django_assert_num_queries(4):
        stock.rows.search(stock.bot.id, query, limit=3)
    assert fake_embedder.texts.count("pump") == 1
