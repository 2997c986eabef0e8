import pytest

from knowledge.errors import KnowledgeError
from knowledge.files.root import find_root
from tests.knowledge.support import from_files


@pytest.fixture
def start_in(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))

    def start(folder):
        folder.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(folder)
        return find_root()

    return start


def test_the_nearest_repository_worktree_or_knowledge_folder_is_the_root(root, start_in):
    assert start_in(root / "src" / "x") == root

    (worktree := root / "trees" / "feature").mkdir(parents=True)
    (worktree / ".git").write_text("gitdir: ../../.git/worktrees/feature")
    assert start_in(worktree / "src") == worktree

    (root / "packages" / "web" / ".knowledge").mkdir(parents=True)
    assert start_in(root / "packages" / "web" / "src") == root / "packages" / "web"


def test_the_home_folder_is_never_a_project_even_with_dotfiles_in_git(tmp_path, start_in):
    (tmp_path / ".git").mkdir()

    for folder in (tmp_path, tmp_path.parent):
        with pytest.raises(KnowledgeError, match="KNOWLEDGE_MCP_PROJECT"):
            start_in(folder)
    assert start_in(tmp_path / "notes") == tmp_path.resolve() / "notes"


def test_the_variable_wins_and_a_wrong_one_is_refused(root, tmp_path, start_in, monkeypatch):
    for named in (root, root / ".knowledge", f"~/{root.name}"):
        monkeypatch.setenv("KNOWLEDGE_MCP_PROJECT", str(named))
        assert start_in(tmp_path) == root

    monkeypatch.setenv("KNOWLEDGE_MCP_PROJECT", str(root / "missing"))
    with pytest.raises(KnowledgeError, match=r"KNOWLEDGE_MCP_PROJECT.*missing is not a folder"):
        find_root()


def test_two_worktrees_that_each_start_the_folder_write_the_same_manifest(tmp_path):
    manifests = set()
    for name, repository in (("fix-cart", tmp_path / "shop"), ("add-search", "../shop")):
        (tmp_path / name).mkdir()
        (tmp_path / name / ".git").write_text(f"gitdir: {repository}/.git/worktrees/{name}\n")
        from_files(tmp_path / name).remember("decision", name, "Because.")
        manifests.add((tmp_path / name / ".knowledge/manifest.yaml").read_text())

    assert len(manifests) == 1
    assert "project: shop\n" in manifests.pop()
