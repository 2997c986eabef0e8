import errno
import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from knowledge.errors import KnowledgeError
from knowledge.files.lint import lint
from knowledge.files.manifest import read_manifest
from knowledge.files.record import make_draft
from knowledge.files.repository import Repository
from knowledge.files.store import Store
from tests.knowledge.support import environment, from_files, ids, put, put_bytes, record_files


def test_the_first_record_creates_a_client_project(root, files):
    saved = files.remember("decision", "Выбор базы", "PostgreSQL")

    assert saved.status == "written"
    assert Path(saved.path) == root / ".knowledge" / "decisions" / f"{saved.id}.md"
    assert saved.id.startswith(f"dec-{date.today():%Y%m%d}-vybor-bazy")
    assert read_manifest(root).approval == "client"


def test_a_repeat_is_the_same_record_and_a_new_body_is_a_new_one(root, files):
    first = files.remember("decision", "Выбор базы", "PostgreSQL").id
    others = {files.remember("decision", *text).id for text in [("Выбор кеша", "Redis"), ("Выбор базы", "MySQL")]}

    assert files.remember("decision", " Выбор  базы", "PostgreSQL\r\n").id == first
    assert len(others | {first}) == len(record_files(root)) == 3


def test_a_repeat_finds_a_record_written_by_hand_on_another_day_and_moved(root, files):
    files.remember("decision", "Something else", "To warm the store.")
    put(root, "Use REST", "It is simple.", id="adr-7", path="archive/old name.md")

    assert files.remember("decision", "Use REST", "It is simple.").id == "adr-7"


def test_a_record_edited_by_hand_is_not_overwritten_by_its_original_text(root, files):
    first = files.remember("decision", "Use REST", "It is simple.")
    edited = Path(first.path).read_text().replace("simple", "what clients know")
    Path(first.path).write_text(edited)

    assert files.remember("decision", "Use REST", "It is simple.").id != first.id
    assert Path(first.path).read_text() == edited


@pytest.mark.parametrize("title", ["../x", "/etc/x", "..\\..\\x", "CON", "🙂", "x" * 300, "a\0b"])
def test_no_title_leads_outside_the_folder(root, files, title):
    saved = files.remember("decision", title, "Body.")

    assert Path(saved.path).parent == root / ".knowledge" / "decisions"
    assert [path for path in root.parent.rglob("*.md")] == [Path(saved.path)]  # noqa: C416


def test_a_linked_type_folder_is_not_written_through(root, files, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (root / ".knowledge").mkdir()
    (root / ".knowledge" / "decisions").symlink_to(outside)

    with pytest.raises(KnowledgeError, match="symbolic link"):
        files.remember("decision", "Use REST", "Body.")
    assert not list(outside.iterdir())


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (("idea", "Title", "Body"), "use one of: decision"),
        (("decision", " ", "Body"), "title is empty"),
        (("decision", "Title", "\n"), "body is empty"),
        (("decision", "x" * 301, "Body"), "limit is 300"),
        (("decision", "Staging", "Connect with postgres://app:s3cr3t@db/app"), "secret"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_writes_nothing(root, files, record, cause):
    with pytest.raises(KnowledgeError, match=cause):
        files.remember(*record)
    assert not (root / ".knowledge").exists()


def test_a_full_disk_leaves_no_half_of_a_file(root, files, monkeypatch):
    files.remember("decision", "First", "Body.")
    before = sorted(root.rglob("*"))

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KnowledgeError, match="No space left"):
        files.remember("decision", "Second", "Body.")
    assert sorted(root.rglob("*")) == before
    assert ids(files.search("second")) == []


def test_a_file_system_without_hard_links_works(root, files, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)

    assert "Use REST" in Path(files.remember("decision", "Use REST", "Body.").path).read_text()


def test_remembering_does_not_list_the_folder_again(root, files, monkeypatch):
    files.remember("decision", "First", "Body.")
    files.search("first")
    monkeypatch.setattr(os, "scandir", None)

    assert len({files.remember("decision", f"Next {number}", "Body.").id for number in range(3)}) == 3


def test_a_broken_manifest_stops_writes_but_not_reads(root, files):
    old = put(root, "Use REST")
    put_bytes(root, "manifest.yaml", b"approval: operater\n")

    with pytest.raises(KnowledgeError, match=r"manifest\.yaml: approval is 'operater'"):
        files.remember("decision", "Use gRPC", "Body.")
    found = files.search("REST")
    assert ids(found) == [old]
    assert "manifest.yaml" in found.warnings[0]


def test_two_processes_writing_at_once_lose_and_repeat_nothing(root):
    script = (
        "import sys, pathlib; from knowledge.files.repository import *; from knowledge.files.record import *\n"
        "repository = Repository(pathlib.Path(sys.argv[1])); input(); repository.initialise(Manifest('shop'))\n"
        "for n in range(20):\n"
        "    repository.add(make_draft('decision', f'Shared {n}', 'Same.'))\n"
        "    repository.add(make_draft('decision', f'Own {n}', sys.argv[2]))"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script, root, name], stdin=subprocess.PIPE, env=environment())
        for name in "ab"
    ]
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()

    assert [writer.wait() for writer in writers] == [0, 0]
    snapshot = Store(root).snapshot()
    assert (len(snapshot.records), snapshot.problems) == (60, [])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_branches_that_use_one_title_merge_cleanly(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True).stdout

    git("init", "-b", "main")
    from_files(tmp_path).remember("decision", "Base", "Body.")
    git("add", "-A")
    git("commit", "-m", "base")
    manifest = (tmp_path / ".knowledge" / "manifest.yaml").read_bytes()
    for branch in ("left", "right"):
        git("checkout", "-b", branch, "main")
        Repository(tmp_path).add(make_draft("decision", "Choose a queue", f"The {branch} one."))
        git("add", "-A")
        git("commit", "-m", branch)
    git("merge", "left", "-m", "merge")

    assert len(from_files(tmp_path).search("queue").records) == 2
    assert (tmp_path / ".knowledge" / "manifest.yaml").read_bytes() == manifest
    assert b"cache" not in git("ls-files")
    assert lint(tmp_path) == ([], [])
