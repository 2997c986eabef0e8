import pytest
from django.core.files.base import ContentFile
from django.test import Client

from tests.rag.samples import drawn_pdf, lines, manual


def test_an_upload_is_found_with_its_name_and_page(api, run_jobs):
    content = drawn_pdf(lines("Delivery takes three days."), lines("The warranty lasts two years."))
    response = api.upload("documents", file=ContentFile(content, name="Условия.pdf"))
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    run_jobs()
    reply = api.post("search", {"query": "warranty", "limit": 1}).json()
    assert [(hit["document"], hit["page"]) for hit in reply["results"]] == [("Условия.pdf", 2)]
    assert reply["confident"]
    path = f"documents/{response.json()['id']}"
    assert [chunk["page"] for chunk in api.get(f"{path}/chunks").json()["items"]] == [1, 2]
    assert api.get(f"{path}/file").getvalue() == content


def test_a_document_is_listed_disabled_retried_and_deleted(api, run_jobs, found):
    created = api.upload("documents", file=ContentFile(b"Delivery is free.", name="x.txt"), name="terms/delivery.txt")
    path = f"documents/{created.json()['id']}"
    run_jobs()
    assert [item["name"] for item in api.get("documents").json()["items"]] == ["terms/delivery.txt"]
    assert api.patch(path, {"enabled": False}).json()["enabled"] is False
    assert found("delivery") == []
    assert api.post(f"{path}/retry").json()["status"] == "queued"
    assert (api.delete(path).status_code, api.get(path).status_code) == (204, 404)


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("a.txt", 0, "empty"), ("a.mp3", 1, "Unsupported"), ("a.txt", 2**20 + 1, "limit is 1 MB")],
)
def test_what_cannot_be_read_is_refused_at_once(api, bot, monkeypatch, name, size, cause):
    monkeypatch.setenv("FORJBOT_MAX_DOCUMENT_MB", "1")
    response = api.upload("documents", file=ContentFile(b"x" * size, name=name))
    assert response.status_code == 422 and cause in response.json()["detail"]
    assert not bot.documents.exists()


def test_another_bot_reaches_no_document(ingested, other_api):
    path = f"documents/{ingested('a.txt', 'Delivery is free.').pk}"
    replies = [other_api.get(path + end) for end in ("", "/chunks", "/file")]
    replies += [other_api.patch(path, {"enabled": False}), other_api.post(f"{path}/retry"), other_api.delete(path)]
    assert {reply.status_code for reply in replies} == {404}
    assert other_api.post("search", {"query": "delivery"}).json()["results"] == []


def test_a_figure_opens_for_its_bot_and_its_operators_only(api, other_api, ingested, admin_client, django_user_model):
    image = ingested("pump.docx", manual("pump")).images.get()
    url = api.post("search", {"query": "wiring"}).json()["results"][0]["image"]
    assert api.get(url).getvalue().startswith(b"\x89PNG") and admin_client.get(url)["Content-Type"] == "image/png"
    outsider = Client()
    outsider.force_login(django_user_model.objects.create(username="outsider", is_staff=True))
    assert [client.get(url).status_code for client in (Client(), outsider, other_api)] == [401, 401, 404]
    assert other_api.get(f"images/{image.pk}").status_code == 404
