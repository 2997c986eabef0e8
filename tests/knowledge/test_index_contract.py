"""What both indexes must do, whether or not the background work has caught up."""

import os

import pytest

from knowledge.errors import KnowledgeError
from knowledge.index.queue import request_indexing
from tests.knowledge.support import file_of, ids, put, put_bytes


@pytest.fixture(params=["memory", "semantic", "semantic without an embedder"])
def index(request, root):
    """The operations, and a function that lets the indexing finish."""
    if request.param == "memory":
        return request.getfixturevalue("files"), lambda: None
    if request.param == "semantic":
        request.getfixturevalue("fake_embedder")
    project, run_jobs = request.getfixturevalue("project"), request.getfixturevalue("run_jobs")

    def settle():
        request_indexing(project)
        run_jobs()

    return request.getfixturevalue("served"), settle


def test_the_best_record_comes_first_and_filters_hold(root, index):
    base, settle = index
    sessions = put(root, "Keep sessions in PostgreSQL", "Sessions must survive a restart.")
    naming = put(root, "Name sessions tables in plural", type="convention")
    put(root, "Deploy on Fridays", "Nobody shops on Saturday.")
    settle()

    found = base.search("sessions restart")
    assert (ids(found)[:2], found.warnings) == ([sessions, naming], [])
    assert ids(base.search("sessions", type="convention")) == [naming]
    assert ids(base.search("sessions restart", limit=1)) == [sessions]
    assert ids(base.search(naming))[0] == naming


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("auth", "Authentication by cookie"),
        ("миграцию", "Миграции без простоя"),
        ("configuracoes", "Configuração única"),
    ],
)
def test_prefixes_inflections_and_missing_accents_match(root, index, query, title):
    base, settle = index
    put(root, "Deploy on Fridays")
    wanted = put(root, title)
    put(root, "Name tables in plural")
    settle()

    assert ids(base.search(query))[0] == wanted


def test_the_very_next_call_matches_the_disk(root, index):
    base, settle = index
    removed, edited, moved = (put(root, f"Queue {name}") for name in ("alpha", "beta", "gamma"))
    settle()
    base.search("queue")

    added = put(root, "Queue delta")
    file_of(root, removed).unlink()
    draft = put_bytes(root, "decisions/.draft.tmp", file_of(root, edited).read_bytes().replace(b"simpler", b"zebra"))
    draft.replace(file_of(root, edited))
    (root / ".knowledge" / "archive").mkdir()
    file_of(root, moved).rename(root / ".knowledge" / "archive" / "other name.md")

    for _ in ("before indexing", "after it"):
        found = {record.id: record for record in base.search("queue").records}
        assert found.keys() == {added, edited, moved}
        assert found[moved].path.endswith("archive/other name.md")
        assert ids(base.search("zebra"))[0] == edited
        assert ids(base.search("delta"))[0] == added
        settle()


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(root, index):
    base, settle = index
    file = file_of(root, put(root, "Cache", "Use aaaa."))
    settle()
    base.search("cache")
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"aaaa", b"bbbb"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert base.search("cache").records[0].body == "Use bbbb."


def test_bad_files_are_named_and_left_alone_while_the_rest_are_served(root, index):
    base, settle = index
    good = put(root, "Queue choice")
    extra = put(root, "Queue size", day="2026-03-12\nowner: me", id="dec-extra")
    put(root, "Queue: broken", id="dec-broken")
    put(root, "Queue conflict", "<<<<<<< HEAD\nKafka\n=======\nNATS\n>>>>>>> main", id="dec-conflict")
    for name in ("one", "two"):
        put(root, f"Queue twin {name}", id="dec-twin", path=f"decisions/{name}.md")
    put_bytes(root, "README.md", b"Not a record.")
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    settle()

    found = base.search("queue")
    assert set(ids(found)) == {good, extra}
    warnings = "\n".join(found.warnings)
    assert all(f"{name}.md" in warnings for name in ("dec-extra", "dec-broken", "dec-conflict", "one", "two"))
    assert "README" not in warnings
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file()} == before


def test_a_replaced_record_gives_way_even_when_only_it_matches(root, index):
    base, settle = index
    rest = put(root, "Use REST for every endpoint")
    grpc = put(root, "Services speak gRPC", f"It is faster.\n\nSupersedes: {rest}", day="2026-06-01")
    settle()

    assert ids(base.start_task("Add an endpoint")) == ids(base.context("endpoint")) == [grpc]
    assert [(r.id, r.superseded_by) for r in base.search("endpoint").records] == [(grpc, None), (rest, grpc)]

    file_of(root, grpc).unlink()
    assert ids(base.start_task("Add an endpoint")) == [rest]


def test_a_remembered_record_is_found_at_once(index):
    base, _ = index
    saved = base.remember("convention", "Timestamps are UTC", "Convert at the edges.")

    assert ids(base.search("timestamps")) == [saved.id]


def test_odd_queries_are_answered_and_empty_ones_refused(root, index):
    base, settle = index
    wanted = put(root, "Use C++ for the codec")
    settle()

    for query in ["'; DROP TABLE x; --", "a & | ! (", "\0codec\ud800", "?", "word " * 5000]:
        assert set(ids(base.context(query))) <= {wanted}
    assert ids(base.search("c++")) == [wanted]
    with pytest.raises(KnowledgeError, match="query is empty"):
        base.search("  ")
    with pytest.raises(KnowledgeError, match="limit"):
        base.search("codec", limit=0)
