"""A released commit's code, taken from git and run in a process of its own."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def is_in_history(commit):
    command = ["git", "cat-file", "-e", f"{commit}^{{commit}}"]
    return bool(shutil.which("git")) and subprocess.run(command, cwd=ROOT, capture_output=True).returncode == 0


def extract(commit, folder):
    """The commit's tree, with today's `tests/release/` in it."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
    shutil.copytree(HERE, folder / HERE.relative_to(ROOT), dirs_exist_ok=True)
    return folder


def run_module(tree, module, *arguments, environment):
    """What the module prints. The tree goes ahead of an installed ForjBot, in child processes too."""
    inherited = {name: value for name, value in environment.items() if not name.startswith("DJANGO_")}
    return subprocess.run(
        [sys.executable, "-m", module, *map(os.fspath, arguments)],
        cwd=tree,
        env=inherited | {"PYTHONPATH": str(tree)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
