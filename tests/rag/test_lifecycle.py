import pytest
from django.core.files.storage import default_storage

from forjbot_core.search import SearchQuery, embed_missing
from rag import ingest, publish, rebuild, status, tasks
from rag.models import Chunk, Document, StoredFile
from rag.retrieve import available_images, search_documents
from tests.rag.samples import manual, price_list


def stored_files(bot):
    folder = f"documents/{bot.pk}"
    return default_storage.listdir(folder)[1] if default_storage.exists(folder) else []


@pytest.fixture(autouse=True)
def _storage_without_paths(settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs something once, after a job has parsed its file and before it publishes."""

    def schedule(action):
        def interrupted(*args):
            monkeypatch.setattr("rag.reading.publish", publish.publish)
            action()
            return publish.publish(*args)

        monkeypatch.setattr("rag.reading.publish", interrupted)

    return schedule


def prices(found):
    return [price for price in ("4500", "4900", "5300") if any(price in text for text in found("насос"))]


def test_the_old_version_serves_until_the_new_one_replaces_it(bot, ingested, upload, run_jobs, found):
    first = ingested("прайс.xlsx", price_list(4500))
    assert upload("прайс.xlsx", price_list(4900)).pk == first.pk
    assert (prices(found), status.pending(bot)) == (["4500"], 1)
    run_jobs()
    assert (prices(found), status.pending(bot), len(stored_files(bot))) == (["4900"], 0, 1)


def test_a_corrupt_replacement_fails_visibly_and_changes_nothing(bot, ingested, found):
    good = price_list(4900)
    ingested("прайс.xlsx", good)
    document = ingested("прайс.xlsx", good[:500])
    assert (document.status, prices(found), status.pending(bot)) == ("failed", ["4900"], 0)
    assert "corrupt" in document.error
    document = ingested("прайс.xlsx", good)
    assert (document.status, document.error, len(stored_files(bot))) == ("ready", "", 1)


def test_identical_bytes_queue_nothing(ingested, upload, run_jobs):
    ingested("a.txt", "Delivery is free.")
    assert upload("a.txt", "Delivery is free.").status == "ready"
    assert run_jobs() == []


def test_the_later_upload_wins_over_a_job_that_was_already_reading(bot, upload, run_jobs, found, meanwhile):
    upload("прайс.xlsx", price_list(4900))
    meanwhile(lambda: upload("прайс.xlsx", price_list(5300)))
    run_jobs()
    assert (prices(found), len(stored_files(bot))) == (["5300"], 1)


def test_words_are_searchable_first_and_unchanged_passages_keep_their_vectors(bot, fake_embedder, tmp_path):
    path = tmp_path / "terms.md"
    for days in ("three", "five"):
        path.write_text(f"# Warranty\n\nTwo years.\n\n# Delivery\n\nIn {days} days.")
        ingest.ingest_now(bot, path.name, path)
        assert days in search_documents(bot, SearchQuery.build("delivery"), limit=1).hits[0].row.text
        assert status.pending(bot) == {"three": 2, "five": 1}[days]
        embed_missing(Chunk, bot.pk)
    assert fake_embedder.texts.count("Warranty\nTwo years.") == 1


def test_deleted_and_disabled_documents_give_no_passage_or_figure(bot, ingested, found):
    pump, tap = ingested("pump.docx", manual("pump")), ingested("tap.docx", manual("tap", 2))
    figures = [pump.images.get().pk, tap.images.get().pk]
    ingest.delete_documents(bot.documents.filter(pk=pump.pk))
    ingest.set_enabled(bot.documents.all(), False)
    assert (found("wiring"), available_images(bot, figures), len(stored_files(bot))) == ([], [], 2)
    ingest.set_enabled(bot.documents.all(), True)
    assert found("wiring") and [image.pk for image in available_images(bot, figures)] == figures[1:]


def test_a_late_job_restores_nothing_of_a_deleted_document(bot, upload, run_jobs, meanwhile):
    upload("pump.docx", manual("pump"))
    meanwhile(lambda: ingest.delete_documents(bot.documents.all()))
    run_jobs()
    assert (Document.objects.count(), Chunk.objects.count(), stored_files(bot)) == (0, 0, [])


def test_reading_again_keeps_the_file_and_drops_the_old_figures(bot, ingested, run_jobs):
    document = ingested("pump.docx", manual("pump"))
    ingest.retry(document)
    run_jobs()
    assert (document.chunks.count(), len(stored_files(bot))) == (2, 2)
    assert default_storage.exists(document.file.name)


def test_a_deleted_bot_leaves_no_files(bot, ingested):
    ingested("pump.docx", manual("pump"))
    names = list(StoredFile.objects.values_list("name", flat=True))
    bot.delete()
    tasks.sweep()
    assert len(names) == 2 and not any(map(default_storage.exists, names))


def test_a_rebuild_restores_lost_passages_from_the_stored_file(ingested, found):
    ingested("a.txt", "Delivery is free.").chunks.all().delete()
    rebuild.rebuild(lambda line: None)
    assert found("delivery") == ["Delivery is free."]
