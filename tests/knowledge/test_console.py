import re

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import reverse

from knowledge.files.manifest import OPERATOR, read_manifest
from knowledge.index.indexer import sync_all
from knowledge.models import Project, ProjectKey, Suggestion
from knowledge.projects import prepare_folder, project_for_key, register
from knowledge.suggestions import file_suggestion
from tests.knowledge.support import put, record_files

QUEUE = "/admin/knowledge/suggestion/"
RECORDS = "/admin/knowledge/knowledgerecord/"
PROJECTS = "/admin/knowledge/project/"
MARKUP = "<script>alert(1)</script> ![x](http://elsewhere.invalid/x.png) [y](javascript:alert(1))"


def staff(project, *codenames):
    user = User.objects.create(username="ana", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label="knowledge", codename__in=codenames))
    project.members.add(user)
    client = Client()
    client.force_login(user)
    return client


def suggest(project, title, body="It is simpler."):
    return file_suggestion(project, "decision", title, body, origin="remember")


@pytest.fixture
def foreign(db, tmp_path):
    prepare_folder(tmp_path, "Foreign", OPERATOR, OPERATOR)
    return register(tmp_path, "Foreign")


def test_a_reviewer_edits_approves_and_rejects_in_the_browser(root, reviewed, browser_page):
    put(root, "Keep sessions in Redis")
    suggest(reviewed, "Keep sessions in PostgreSQL", f"**Decision:** one store. {MARKUP}")
    for title in ("Tabs <b>everywhere</b>", "Spaces everywhere"):
        suggest(reviewed, title)
    page = browser_page
    page.goto(QUEUE)

    first = page.locator(".kn-card").first
    assert first.locator(".kn-main strong").inner_text() == "Decision:"
    assert "<script>" in first.inner_text()
    assert "Keep sessions in Redis May conflict" in first.locator("aside").inner_text()
    first.get_by_text("Edit").click()
    page.fill("[name=body]", "One store less to run.")
    page.get_by_text("Save and approve").click()
    page.check("#select-all")
    page.get_by_text("Reject selected").click()

    page.get_by_text("2 suggestions rejected").wait_for()
    assert list(Suggestion.objects.order_by("pk").values_list("status", "reviewed_by")) == [
        ("approved", "admin"),
        ("rejected", "admin"),
        ("rejected", "admin"),
    ]
    assert sum("One store less" in file.read_text() for file in record_files(root)) == 1


def test_bulk_approval_reaches_only_the_reviewers_projects(root, reviewed, foreign):
    client = staff(reviewed, "review_suggestion")
    mine = [suggest(reviewed, title) for title in ("Use REST", "Use UTC")]
    theirs = suggest(foreign, "Their secret plan")

    assert "secret plan" not in client.get(QUEUE).text
    assert client.get(f"{QUEUE}{theirs.pk}/change/").status_code == 404
    client.post(QUEUE, {"decision": "approve", "selected": [row.pk for row in (*mine, theirs)] + ["x"]})

    assert set(Suggestion.objects.filter(status="approved", reviewed_by="ana")) == set(mine)
    assert len(record_files(root)) == 2
    assert "Use UTC" in client.get(QUEUE, {"status": "approved"}).text


def test_viewing_the_queue_is_not_reviewing_it(root, reviewed):
    client = staff(reviewed, "view_suggestion", "change_project")
    waiting = suggest(reviewed, "Use REST")

    assert "Use REST" in client.get(QUEUE).text
    assert client.post(QUEUE, {"decision": f"approve:{waiting.pk}"}).status_code == 403
    assert client.post(f"{QUEUE}{waiting.pk}/change/", {"decision": "reject"}).status_code == 403
    assert client.get(reverse("admin:knowledge_graph")).status_code == 403
    assert Suggestion.objects.get().status == "pending"


def test_a_refused_edit_keeps_what_was_typed(reviewed, admin_client):
    waiting = suggest(reviewed, "Use REST")
    typed = {"type": "decision", "title": "Staging", "body": "password=hunter2222", "decision": "approve"}

    page = admin_client.post(f"{QUEUE}{waiting.pk}/change/", typed).text

    assert "seems to hold a secret" in page
    assert "hunter2222" in page
    assert Suggestion.objects.get().body == "It is simpler."


def test_records_are_listed_searched_and_drawn_for_members_only(root, project, foreign):
    client = staff(project, "view_knowledgerecord")
    put(root, "Locks", "Held in Redis, as sessions are.", day="2026-06-01")
    put(root, "Sessions", f"Sessions are kept in Redis. {MARKUP}")
    put(root, "Deploys")
    put(foreign.path, "Sessions elsewhere", "Kept in Redis.")
    sync_all(project)
    sync_all(foreign)

    found = client.get(RECORDS, {"q": "session"}).context["cl"].result_list
    assert [row.title for row in found] == ["Sessions", "Locks"]
    assert len(client.get(RECORDS).context["cl"].result_list) == 3
    page = client.get(f"{RECORDS}{found[0].pk}/change/").text
    assert not re.search(r'<script>alert|src="http://elsewhere|href="javascript:alert', page)
    for topic in ("", "Redis"):
        drawing = client.get(reverse("admin:knowledge_graph"), {"q": topic}).context["drawing"]
        assert all(name in drawing for name in ("Redis", "Locks", "Sessions"))
        assert "elsewhere" not in drawing
    assert client.get(f"{RECORDS}{foreign.records.get().pk}/change/").status_code == 404
    assert client.get(reverse("admin:knowledge_graph"), {"project": foreign.pk}).status_code == 404


def test_a_project_added_in_the_console_needs_an_operator(root, admin_client):
    for slug, folder in (("repository", root), ("answers", "")):
        assert admin_client.post(f"{PROJECTS}add/", {"name": slug, "slug": slug, "root": folder}).status_code == 302
        assert read_manifest(Project.objects.get(slug=slug).path).approval == "operator"

    for folder, cause in ((root, "Another project"), (root / "missing", "not a folder"), ("src", "full path")):
        assert cause in admin_client.post(f"{PROJECTS}add/", {"name": "x", "slug": "x", "root": folder}).text


def test_changing_the_approval_keeps_the_manifests_comments(root, project, admin_client):
    manifest = root / ".knowledge" / "manifest.yaml"
    manifest.write_text("# ask first\napproval: client  # for now\n")

    admin_client.post(f"{PROJECTS}{project.pk}/change/", {"name": "Shop", "root": root, "approval": "operator"})

    assert manifest.read_text() == "# ask first\napproval: operator  # for now\n"


def test_a_member_can_name_no_folder_and_unlink_no_unseen_bot(root, project, bot, tmp_path):
    client = staff(project, "add_project", "change_project")
    project.bots.add(bot)

    client.post(f"{PROJECTS}{project.pk}/change/", {"name": "Renamed", "root": tmp_path, "approval": "client"})
    client.post(f"{PROJECTS}add/", {"name": "Mine", "slug": "mine", "root": tmp_path})

    project.refresh_from_db()
    assert (project.name, project.path, list(project.bots.all())) == ("Renamed", root, [bot])
    assert Project.objects.get(slug="mine", members__username="ana").path != tmp_path
    assert not (tmp_path / ".knowledge").exists()


def test_a_viewer_sees_the_projects_broken_files(root, project):
    put(root, "Broken: title", id="dec-broken")

    assert "dec-broken.md: not served" in staff(project, "view_project").get(f"{PROJECTS}{project.pk}/change/").text


def test_a_key_is_shown_once_and_deleting_a_project_keeps_its_files(root, project, admin_client, run_jobs):
    put(root, "Use REST")
    sync_all(project)
    secret = admin_client.post("/admin/knowledge/projectkey/add/", {"project": project.pk}).context["secret"]
    assert project_for_key(secret) == project
    assert secret not in admin_client.get(f"/admin/knowledge/projectkey/{ProjectKey.objects.get().pk}/change/").text

    admin_client.post(f"{PROJECTS}{project.pk}/delete/", {"post": "yes"})
    run_jobs()

    assert project_for_key(secret) is None
    assert len(record_files(root)) == 1
