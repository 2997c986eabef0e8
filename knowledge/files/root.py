"""Which project a process is working on."""

import os
import re
from pathlib import Path

from knowledge.errors import KnowledgeError
from knowledge.files.manifest import FOLDER

PROJECT_VARIABLE = "KNOWLEDGE_MCP_PROJECT"


def existing_root(path: str | Path) -> Path:
    """A root that someone named; its `.knowledge/` folder names it just as well."""
    root = Path(path).expanduser()
    root = (root.parent if root.name == FOLDER else root).resolve()
    if not root.is_dir():
        raise KnowledgeError(f"{root} is not a folder")
    return root


def default_name(root: Path) -> str:
    """A worktree takes its repository's name, so that two which each start a `.knowledge/` write one manifest."""
    try:
        link = (root / ".git").read_text(errors="replace").replace("\\", "/")
    except OSError:
        return root.name
    repository = re.match(r"gitdir: (.+)/\.git/worktrees/", link)
    return (repository and (root / repository[1]).resolve().name) or root.name


def find_root() -> Path:
    """The variable's folder, else the nearest one with `.knowledge/` or `.git`, else the working directory."""
    if named := os.environ.get(PROJECT_VARIABLE, "").strip():
        try:
            return existing_root(named)
        except KnowledgeError as error:
            raise KnowledgeError(f"{PROJECT_VARIABLE} must name the project's root, but {error}") from None
    try:
        start = Path.cwd().resolve()
    except FileNotFoundError:
        raise KnowledgeError(f"The working directory no longer exists; set {PROJECT_VARIABLE}") from None
    # Some clients start servers in the home folder, and some people keep their dotfiles in git there.
    home = Path.home().resolve()
    too_wide = {home, *home.parents, Path(start.anchor)}
    if start in too_wide:
        raise KnowledgeError(
            f"Started in {start}, which is not a project. "
            f"Start in the project's folder, or set {PROJECT_VARIABLE} to its root."
        )
    for folder in (start, *start.parents):
        if folder not in too_wide and ((folder / FOLDER).is_dir() or (folder / ".git").exists()):
            return folder
    return start
