import re
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command

from forjbot_core.discovery import modules_offering

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def test_the_migrations_are_up_to_date(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@pytest.mark.parametrize(("module", "function"), [("tasks", "sweep"), ("status", "pending"), ("rebuild", "rebuild")])
def test_every_hook_is_where_discovery_looks(module, function):
    packages = [path.parent for path in ROOT.glob("*/apps.py")]
    files = [path for package in packages for path in package.rglob(f"{module}.py")]
    written = {path for path in files if f"def {function}(" in path.read_text()}
    assert written == {Path(found.__file__).resolve() for found in modules_offering(module, function)} != set()


def test_every_link_in_the_docs_leads_somewhere():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text()))
    ]
    assert len(links) > 20
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


def test_every_variable_is_in_the_configuration_page():
    sources = subprocess.run(["git", "ls-files", "*.py", ":!tests", ":!benchmarks"], cwd=ROOT, capture_output=True)
    if sources.returncode:
        pytest.skip("not a git checkout")
    code = "".join((ROOT / name).read_text() for name in sources.stdout.decode().split())
    used = set(re.findall(r"\"((?:FORJBOT|KNOWLEDGE_MCP|RELATION)_[A-Z0-9_]*[A-Z])\"", code))
    documented = set(re.findall(r"[A-Z0-9_]+", (ROOT / "docs/configuration.md").read_text()))
    assert len(used) > 20
    assert used - documented == set()
