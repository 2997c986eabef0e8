import json
import stat

import pytest

from benchmarks.installation import Installation, wait_until

# Leaves out what a running `serve` keeps rewriting, and compares projects by their place in the home.
FINGERPRINT = """
import hashlib, json
from django.db import connection
from forjbot_core.home import home
from forjbot_core.models import ModelProvider
from knowledge.models import Project
changing = {"forjbot_core_heartbeat", "django_q_ormq", "django_q_schedule", "knowledge_project"}
with connection.cursor() as cursor:
    tables = {}
    for table in set(connection.introspection.table_names()) - changing:
        cursor.execute(f"SELECT t::text FROM {table} t ORDER BY 1")
        tables[table] = [row for (row,) in cursor.fetchall()]
files = {
    str(path.relative_to(home())): hashlib.sha256(path.read_bytes()).hexdigest()
    for part in ("uploads", "secrets", "projects") for path in (home() / part).rglob("*")
    if path.is_file() and "cache" not in path.parts
}
projects = [str(project.path.relative_to(home())) for project in Project.objects.all()]
print(json.dumps([tables, files, projects, ModelProvider.objects.get().api_key]))
"""
FILL = """
from forjbot_core.models import ModelProvider
from knowledge.projects import managed_folder, prepare_folder, register
ModelProvider.objects.create(name="p", base_url="http://llm.invalid/v1", model="m", api_key="sk-marker")
prepare_folder(managed_folder("answers"), "Answers", None, "operator")
register(managed_folder("answers"), "Answers")
"""


def fingerprint(site):
    return json.loads(site.run("shell", "-v0", "-c", FINGERPRINT).stdout)


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    with Installation(folder / "original") as site:
        site.serve()
        site.run("shell", "-v0", "-c", FILL)
        bot = site.create_bot("shop")
        with site.client(bot) as client:
            client.post("documents", files={"file": ("прайс.txt", "Насос стоит 4500 рублей.".encode())})
            client.post("chat", json={"user": "u", "text": "Здравствуйте"})
            wait_until(lambda: client.get("status").json()["pending"] == 0, "indexing")
        site.run("backup", folder / "backup.tar")
        yield site, bot, folder / "backup.tar"


def test_a_restored_home_differs_in_nothing_and_works(backed_up, tmp_path):
    original, bot, archive = backed_up
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    with Installation(tmp_path / "restored") as restored:
        restored.run("restore", archive)
        tables, files, projects, provider_key = before = fingerprint(original)
        assert tables["rag_chunk"] and any(name.startswith("uploads/") for name in files)
        assert (projects, provider_key) == (["projects/answers"], "sk-marker")
        assert fingerprint(restored) == before
        restored.serve("web")
        with restored.client(bot) as client:
            assert "4500" in client.post("chat", json={"user": "u", "text": "Сколько стоит насос?"}).json()["reply"]


def test_nothing_is_overwritten(backed_up):
    site, _, archive = backed_up
    assert "not empty" in site.run("restore", archive, check=False).stderr
    assert "exists already" in site.run("backup", archive, check=False).stderr


def test_a_cut_archive_is_refused(backed_up, tmp_path):
    cut = tmp_path / "cut.tar"
    cut.write_bytes(backed_up[2].read_bytes()[:20_000])
    assert "not a whole ForjBot backup" in Installation(tmp_path / "home").run("restore", cut, check=False).stderr
