from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from forjbot_core.search import embed_missing, rebuild_index
from forjbot_core.search_index.models import Entry, PostingList, Segment
from forjbot_core.search_index.tasks import sweep

WORDS = ["pump", "valve", "hose", "насос", "AB-12"]
texts = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)
steps = st.tuples(st.sampled_from(["add", "add", "edit", "delete", "merge"]), st.lists(texts, min_size=1, max_size=3))


def assert_same_as_a_fresh_index(shelf, fresh):
    fresh.add(*shelf.rows.values_list("text", flat=True))
    assert shelf.word_scores(" ".join(WORDS)) == fresh.word_scores(" ".join(WORDS))


def test_any_history_of_writes_scores_like_a_fresh_index(shelf, other_shelf):
    @settings(max_examples=15)
    @given(st.lists(steps, min_size=4, max_size=12))
    def check(history):
        shelf.model.objects.all().delete()
        for word in WORDS:  # enough segments for a merge to find work
            shelf.add(word)
        for action, batch in history:
            notes = list(shelf.rows.order_by("text")[: len(batch)])
            if action == "add":
                shelf.add(*batch)
            elif action == "merge":
                embed_missing(shelf.model)
            elif action == "delete":
                shelf.rows.filter(pk__in=[note.pk for note in notes]).delete()
            elif notes:
                shelf.edit(notes[0], batch[0])
        assert_same_as_a_fresh_index(shelf, other_shelf)

    check()


def test_the_sweep_merges_small_segments(shelf, run_jobs):
    for count in range(20):
        shelf.add("pump " * count + "valve")
    before = shelf.word_scores("pump valve")

    sweep()
    run_jobs()

    assert Segment.objects.get().row_count == 20
    assert shelf.word_scores("pump valve") == before


@pytest.mark.parametrize("lost", [[PostingList], [Entry], [Segment], [PostingList, Entry, Segment]])
def test_rebuild_repairs_a_damaged_index_and_keeps_vectors(shelf, other_shelf, fake_embedder, run_jobs, lost):
    shelf.add("pump valve", "pump")
    run_jobs()
    fake_embedder.requests.clear()
    for table in lost:
        table.objects.all().delete()
    lines = []

    rebuild_index(lines.append)

    assert "notes: 2 indexed by words" in lines
    assert fake_embedder.texts == []
    assert_same_as_a_fresh_index(shelf, other_shelf)


def test_rebuild_does_the_words_when_the_embedder_is_down(shelf, fake_embedder):
    shelf.model.objects.create(bot=shelf.bot, text="pump")
    fake_embedder.down = True
    lines = []

    rebuild_index(lines.append)

    assert any(line.startswith("notes: vectors are left for later") for line in lines)
    assert shelf.find("pump") == ["pump"]


def in_thread(pool, work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return pool.submit(run)


@pytest.mark.django_db(transaction=True)
def test_a_writer_does_not_wait_for_another_in_the_same_scope(shelf, fake_embedder):
    with ThreadPoolExecutor() as pool, transaction.atomic():
        shelf.add("pump valve")
        in_thread(pool, lambda: shelf.add("valve pump hose")).result(timeout=30)

    assert len(shelf.find("pump")) == 2


@pytest.mark.django_db(transaction=True)
def test_writes_removals_and_merges_at_once_keep_the_index_right(shelf, other_shelf):
    def write():
        for count in range(20):
            with transaction.atomic():
                _, doomed = shelf.add("pump " * count + "valve", "hose pump")
            doomed.delete()
            embed_missing(shelf.model)

    with ThreadPoolExecutor() as pool:
        for writer in [in_thread(pool, write) for _ in range(3)]:
            writer.result()

    assert not PostingList.objects.filter(term__startswith="hos").exists()
    assert_same_as_a_fresh_index(shelf, other_shelf)
