from django.db import connection

from forjbot_core.search import embed_missing
from forjbot_core.search_index.models import Embedding, Entry, PostingList, Segment

INDEX_TABLES = (Segment, PostingList, Entry, Embedding)


def test_another_scope_changes_neither_results_nor_scores(shelf, other_shelf):
    shelf.add("pump", "valve")
    alone = shelf.word_scores("pump")
    other_shelf.add("pump one", "pump two", "pump three")

    assert shelf.word_scores("pump") == alone


def test_a_queryset_that_forgot_its_scope_still_reads_only_that_scope(shelf, other_shelf, fake_embedder, run_jobs):
    shelf.add("our valve")
    other_shelf.add("their pump")
    run_jobs()

    assert shelf.find("their pump", rows=shelf.model.objects.all()) == ["our valve"]
    assert shelf.find("their pump", rows=other_shelf.rows) == []


def test_hidden_rows_give_no_confidence(shelf):
    shelf.add("pump warranty", "delivery")

    assert not shelf.search("pump warranty", rows=shelf.rows.filter(text="delivery")).confident
    assert shelf.find("pump", rows=shelf.rows.none()) == []


def test_a_row_follows_its_new_owner(shelf, other_shelf):
    [note] = shelf.add("pump")
    note.bot = other_shelf.bot
    other_shelf.edit(note, "pump")

    assert (shelf.find("pump"), other_shelf.find("pump")) == ([], ["pump"])


def test_raw_deletion_leaves_no_word_and_right_statistics(shelf, other_shelf, fake_embedder):
    kept = [f"pump {'valve ' * count}" for count in range(9)]
    for text in kept:
        shelf.add(text, "pump zebra")
    embed_missing(shelf.model)
    other_shelf.add(*kept)
    assert Segment.objects.filter(scope_id=shelf.bot.id).count() == 1

    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM search_note WHERE text LIKE '%zebra'")

    assert not PostingList.objects.filter(term__startswith="zebr").exists()
    assert Embedding.objects.count() == Entry.objects.filter(scope_id=shelf.bot.id).count() == len(kept)
    assert shelf.word_scores("pump valve") == other_shelf.word_scores("pump valve")


def test_deleting_the_owner_empties_the_index(shelf, fake_embedder, run_jobs):
    shelf.add("pump", "valve")
    shelf.add("hose")
    run_jobs()
    assert all(table.objects.exists() for table in INDEX_TABLES)

    shelf.bot.delete()

    assert not any(table.objects.exists() for table in INDEX_TABLES)
