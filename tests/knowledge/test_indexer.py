from django.utils import timezone

from knowledge.files.manifest import FOLDER
from knowledge.index import indexer
from knowledge.index.queue import request_indexing
from knowledge.models import GraphEdge, KnowledgeRecord
from knowledge.rebuild import rebuild
from knowledge.tasks import sweep
from tests.knowledge.support import file_of, ids, put

FACT = {"facts": [{"subject": "carts", "relation": "live in", "object": "Redis"}]}


def test_remember_returns_before_indexing_and_warns_until_the_vector_is_there(fake_embedder, served, run_jobs):
    saved = served.remember("decision", "Use REST", "It is simple.")

    assert not KnowledgeRecord.objects.exists()
    assert "vector" in saved.warnings[0]
    assert "1 of 1 records" in served.search("rest").warnings[0]
    run_jobs()
    assert served.search("rest").warnings == []


def test_the_sweep_finds_changes_and_only_changed_text_is_embedded_again(root, project, fake_embedder, run_jobs):
    moved, edited = put(root, "Carts"), put(root, "Locks")
    sweep()
    run_jobs()
    row, seen = KnowledgeRecord.objects.get(record_id=moved), len(fake_embedder.texts)

    file_of(root, moved).rename(root / FOLDER / "elsewhere.md")
    put(root, "Locks", "Now in Redis.")
    sweep()
    run_jobs()

    assert fake_embedder.texts[seen:] == ["Locks\nNow in Redis."]
    assert KnowledgeRecord.objects.get(path="elsewhere.md") == row
    assert KnowledgeRecord.objects.get(record_id=edited).body == "Now in Redis."
    sweep()
    assert run_jobs() == []


def test_a_burst_of_writes_queues_one_job(served, run_jobs):
    for number in range(5):
        served.remember("decision", f"Choice {number}", "Body.")

    assert sum(name.endswith("index_project") for name in run_jobs()) == 1
    assert KnowledgeRecord.objects.count() == 5


def test_a_machine_without_the_folder_removes_nothing(root, project, run_jobs):
    put(root, "Carts")
    indexer.sync_all(project)
    (root / FOLDER).rename(root / "away")

    request_indexing(project)
    run_jobs()

    assert KnowledgeRecord.objects.count() == 1


def test_rebuild_restores_lost_and_damaged_rows_and_keeps_the_models_facts(root, project, served, fake_llm, run_jobs):
    fake_llm.responder = lambda body: FACT
    carts, locks = put(root, "Carts", "Kept in Redis."), put(root, "Locks", "Held in Redis.")
    sweep()
    run_jobs()
    KnowledgeRecord.objects.filter(record_id=locks).delete()
    KnowledgeRecord.objects.update(title="damaged")
    GraphEdge.objects.filter(by_model=False).delete()

    rebuild(lambda line: None)

    assert sorted(KnowledgeRecord.objects.values_list("title", flat=True)) == ["Carts", "Locks"]
    context = served.context("carts")
    assert ids(context) == [carts, locks]
    assert "live in" in [relation.relation for relation in context.relations]


def test_a_record_that_always_confuses_the_model_is_given_up_on(root, project, fake_llm, run_jobs):
    fake_llm.responder = lambda body: "no JSON here"
    put(root, "Carts", "Kept in Redis.")

    for _ in range(indexer.MAX_FACT_ATTEMPTS + 2):
        sweep()
        run_jobs()
        KnowledgeRecord.objects.exclude(facts_due_at=None).update(facts_due_at=timezone.now())

    assert len(fake_llm.requests) == indexer.MAX_FACT_ATTEMPTS
    assert GraphEdge.objects.get().target_name == "Redis"
