"""A home and a backup that the release wrote open whole, and the jobs that it left queued are done."""

import hashlib
import json
import re

import httpx
import pytest

from benchmarks.installation import wait_until
from tests.release import stored_values as stored
from tests.release.checkout import HERE

# An upgrade may have documents read again, and projects indexed again. A restore moves the home's own projects.
REWRITABLE = {
    "rag.document": {"status", "percent", "attempts", "claim", "due_at", "upload", "upload_sha256"},
    "knowledge.project": {"root", "version", "queued_at"},
}


def differences(old, new, path=""):
    """Where `new` lacks something of `old`. It may hold more fields, and more items in any order."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [found for key in old for found in differences(old[key], new.get(key, ...), f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return [f"{path} lacks {item}" for item in old if all(differences(item, other) for other in new)]
    return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]


def by_key(rows):
    return {
        f"{row['model']} {row['pk']}": {
            name: value for name, value in row["fields"].items() if name not in REWRITABLE.get(row["model"], ())
        }
        for row in rows
    }


def rows_of(written, model):
    rows = {row["pk"]: row["fields"] for row in written.rows if row["model"] == model}
    assert rows
    return rows


def found(bot, query):
    return " ".join(result["text"] for result in bot.post("search", json={"query": query}).json()["results"])


@pytest.fixture
def console(upgraded):
    with httpx.Client(base_url=f"{upgraded.site.url}/admin/", trust_env=False, timeout=60) as browser:
        form = {"csrfmiddlewaretoken": browser.get("login/").cookies["csrftoken"]}
        assert browser.post("login/", data=form | {"username": "admin", "password": stored.PASSWORD}).is_redirect
        yield browser


def test_the_release_left_a_job_of_every_kind(written):
    assert set(written.queued) == set(json.loads((HERE / f"pinned/{written.release}.json").read_text())["tasks"])


def test_migrating_keeps_every_row_and_secret(written, upgraded):
    assert stored.PROVIDER_KEY in str(written.rows)
    assert differences(by_key(written.rows), by_key(upgraded.migrated_rows)) == []


def test_the_api_returns_what_it_did(written, upgraded):
    replies = {path: upgraded.shop.get(path).json() for path in written.replies}
    replies["users/anna/export"]["exported_at"] = written.replies["users/anna/export"]["exported_at"]
    assert differences(written.replies, replies) == []
    assert replies["users/anna"]["summary"] == stored.SUMMARY
    assert [lead["email"] for lead in replies["leads"]["items"]] == ["anna@example.com"]


def test_old_messages_and_facts_are_recalled(upgraded):
    recalled = upgraded.shop.post("users/anna/recall", json={"query": "Porto city"}).json()
    assert recalled["messages"][0]["id"] == "m1"
    assert "Porto" in str(recalled["facts"])


def test_uploads_and_figures_download(written, upgraded):
    bots = {pk: getattr(upgraded, bot["slug"]) for pk, bot in rows_of(written, "forjbot_core.botconfig").items()}
    for pk, document in rows_of(written, "rag.document").items():
        content = bots[document["bot"]].get(f"documents/{pk}/file").content
        assert hashlib.sha256(content).hexdigest() == (document["sha256"] or document["upload_sha256"])
    for pk in rows_of(written, "rag.documentimage"):
        assert upgraded.shop.get(f"images/{pk}").headers["Content-Type"].startswith("image/")


def test_documents_answer_with_a_model_and_without(written, upgraded):
    answered = upgraded.shop.post("chat", json={"user": "new", "text": "What does courier delivery cost?"}).json()
    assert answered.keys() >= written.answered.keys()
    assert "доставка.md" in [source["document"] for source in answered["sources"]]
    assert "613" in upgraded.plain.post("chat", json={"user": "new", "text": "Price of AB-1243?"}).json()["reply"]


def test_the_old_price_list_gains_rows(upgraded):
    wait_until(lambda: upgraded.plain.get("status").json()["pending"] == 0, "the price list", 30)
    rows = json.loads(upgraded.site.run("dumpdata", "rag.TableRow").stdout)
    assert [",".join(json.loads(row["fields"]["cells"])) for row in rows] == stored.PRICES.splitlines()[1:]


def test_the_old_trace_is_on_the_reply_page(written, console):
    turn_id = written.answered["turn_id"]
    page = console.get(f"forjbot_chat/turn/{turn_id}/change/").text
    # The prompt repeats most of the trace, and would hide the loss of the rest.
    rest, _, prompt = page.partition('id="prompt"')
    for held in (stored.ANSWER, "доставка.md", "занимает два дня", "Porto", "save_lead"):
        assert held in rest
    assert stored.QUESTION in prompt


def test_the_console_opens_the_old_rows(written, console):
    for model in ("forjbot_core.botconfig", "forjbot_core.enduser", "rag.document", "crm.lead", "gaps.gap"):
        first = min(rows_of(written, model))
        assert console.get(f"{model.replace('.', '/')}/{first}/change/").status_code == 200, model


def test_knowledge_is_served_over_mcp_with_the_old_key(written, upgraded):
    call = {"name": "search", "arguments": {"query": "carts invoices"}}
    response = httpx.post(
        f"{upgraded.site.url}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Authorization": f"Bearer {written.project_key}", "Accept": "application/json, text/event-stream"},
        trust_env=False,
        timeout=60,
    )
    records = {record["title"]: record for record in response.json()["result"]["structuredContent"]["records"]}
    assert records["Keep carts in Redis"]["superseded_by"] == records["Keep carts in PostgreSQL"]["id"]
    assert records["Send invoices monthly"]["body"] == "Invoices go out on the first day."


def test_a_waiting_suggestion_is_approved_into_this_home(written, upgraded):
    upgraded.site.run("knowledge", "approve", *rows_of(written, "knowledge.suggestion"))
    assert any("12 euros a day" in path.read_text() for path in upgraded.site.home.glob("projects/*/.knowledge/*/*.md"))


def test_the_waiting_document_and_figure_are_read(upgraded):
    assert "36 months" in found(upgraded.shop, "warranty")
    assert stored.FIGURE_DESCRIPTION in found(upgraded.shop, "impeller")


def test_the_waiting_memory_work_is_done_with_the_stored_key(upgraded, services):
    assert [fact["value"] for fact in upgraded.shop.get("users/clara/facts").json()["items"]] == ["beekeeper"]
    assert {headers["Authorization"] for headers in services.llm.headers} == {f"Bearer {stored.PROVIDER_KEY}"}


def test_the_waiting_question_joins_its_like(written, upgraded):
    older, _ = sorted(rows_of(written, "gaps.gap"))
    assert [asked["user"] for asked in upgraded.shop.get(f"gaps/{older}").json()["wordings"]] == ["dmitri", "boris"]


def test_the_waiting_turn_and_notification_are_sent_once(upgraded, services):
    assert ["8 euros" in text for text in services.telegram.texts()] == [True]
    assert [event["type"] for event in services.receiver.events] == ["handoff.opened"]


def test_no_job_fails(upgraded, services):
    # A sweep redoes what a failed job left, so only the log tells. The webhook's check was queued last.
    wait_until(lambda: services.telegram.sent("getWebhookInfo"), "the last job", 30)
    log = upgraded.site.log.read_text()
    assert not re.search(r"ERROR|Traceback", log), log
