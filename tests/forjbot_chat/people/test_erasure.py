import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import CASCADE
from django.urls import reverse

from crm.models import Lead
from forjbot_chat.channels.inbox import Incoming, Party, accept
from forjbot_chat.notifications.models import Recipient
from forjbot_chat.people.erase import erase_person
from forjbot_chat.people.holdings import holdings, personal_models
from forjbot_core.models import EndUser
from forjbot_core.people import find_person
from forjbot_core.search_index.models import Embedding
from memory.facts.edit import add_fact
from memory.history import NewMessage, append_messages
from memory.models import Conversation, Message, UserFact
from tests.support.documents import give_documents
from tests.support.fake_llm import reply
from tests.support.replies import answer_queued

MARKER = "Zqxwvyk"


@pytest.fixture
def marked(bot, tell, fake_llm, fake_embedder, run_jobs, admin_user):
    """A person whose marker is in everything that can be held about someone, with work still queued."""
    give_documents(bot, payment="We take cards and cash.")
    Recipient.objects.create(bot=bot, address="777000111")
    tell("My neighbour keeps bees", user="7")
    fake_llm.say(
        f"Noted, {MARKER}",
        tool_calls=[
            ("memory_hint", {"note": f"Has a cat named {MARKER}"}),
            ("adjust_metric", {"metric_delta": 2, "reason": f"Praised {MARKER}"}),
            ("save_lead", {"phone": "+79000000000", "interest": f"food for {MARKER}"}),
        ],
    )
    person = tell(f"My cat {MARKER} needs food, call +79000000000", name=f"Ann {MARKER}").user
    add_fact(person, "pet", f"cat {MARKER}")
    Conversation.objects.filter(user=person).update(summary=f"Talked about {MARKER}")
    fake_llm.say(f"Hello to {MARKER}")
    group = tell(f"Is there a show for {MARKER}?", name=f"Ann {MARKER}", group="-1").user
    tell("And how much is it?", user="7", group="-1")
    Conversation.objects.create(user=group, summary=f"Ann asked about {MARKER}")
    fake_llm.say("I do not know")
    tell(f"Where to groom {MARKER}?")
    tell(f"/operator about {MARKER}", group="-1")
    tell(f"/operator about {MARKER}")
    run_jobs()
    append_messages(person, [NewMessage("user", f"{MARKER} again")] * 5)
    accept(bot, Incoming("telegram", "unanswered", Party("42"), f"Are you there, {MARKER}?"))
    Lead.objects.update_or_create(bot=bot, user=person, defaults={"name": MARKER})
    person.refresh_from_db()
    for row in (person, person.lead):
        LogEntry.objects.log_actions(admin_user.pk, [row], CHANGE, f"Called {MARKER}")
    return person


def test_erasure_leaves_the_marker_in_no_table(marked, api, tables_with, run_jobs, fake_llm):
    assert tables_with(MARKER) >= {
        "forjbot_core_enduser",
        "forjbot_chat_turn",
        "memory_message",
        "memory_conversation",
        "memory_userfact",
        "memory_evidence",
        "search_postinglist",
        "search_entry",
        "crm_lead",
        "channels_outgoing",
        "crm_scorechange",
        "handoff_handoff",
        "gaps_question",
        "django_admin_log",
    }
    assert marked.memory_tasks.exists()
    assert marked.notifications.exists()
    vectors = Embedding.objects.filter(scope_id=marked.pk, kind__startswith="memory_")
    assert vectors.exists()

    assert api.delete("users/telegram:42").status_code == 204

    assert tables_with(MARKER) == set()
    assert not vectors.exists()
    fake_llm.requests.clear()
    assert "memory.work.run.run_task" in run_jobs()
    answer_queued()
    assert MARKER not in str(fake_llm.requests)
    assert tables_with(MARKER) == set()
    assert {"My neighbour keeps bees", "And how much is it?"} <= set(Message.objects.values_list("text", flat=True))
    assert api.delete("users/telegram:42").status_code == 404


def test_the_export_has_every_row_of_the_person_and_none_of_others(marked, api):
    export = api.get("users/telegram:42/export")
    data = export.json()

    assert (data["user"], data["summary"]) == ("telegram:42", f"Talked about {MARKER}")
    assert sum(len(rows) for rows in data.values() if isinstance(rows, list)) == sum(
        rows.count() for rows in holdings(marked).values()
    )
    assert f"cat {MARKER}" in [fact["value"] for fact in data["facts"]]
    assert data["leads"][0]["name"] == MARKER
    assert f"Is there a show for {MARKER}?" in [row["text"] for row in data["messages"] if row.get("group") == "-1"]
    for foreign in ("bees", "how much is it", "777000111", '"trace"'):
        assert foreign not in export.text


def test_whatever_points_at_a_person_goes_with_them():
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if field.related_model is EndUser:
                assert field.remote_field.on_delete is CASCADE, f"{field} would outlive an erasure"
                assert field.name in personal_models()[model]


def test_a_lead_deleted_earlier_leaves_no_name_in_the_console_log(bot, person, admin_client, tables_with):
    lead = Lead.objects.create(bot=bot, user=person, name=MARKER)
    admin_client.post(reverse("admin:crm_lead_delete", args=[lead.pk]), {"post": "yes"})
    assert tables_with(MARKER) == {"django_admin_log"}

    erase_person(person)

    assert LogEntry.objects.get().object_repr == f"#{lead.pk}"


def test_the_console_erases_after_a_confirmation(person, operator, tables_with):
    person.display_name = MARKER
    person.save()
    append_messages(person, [NewMessage("user", MARKER)] * 3)
    client, url = (
        operator("view_enduser", "delete_enduser"),
        reverse("admin:forjbot_core_enduser_delete", args=[person.pk]),
    )

    assert dict(client.get(url).context["model_count"])["Messages"] == 3
    assert client.post(url, {"post": "yes"}).status_code == 302
    assert tables_with(MARKER) == set()


def test_extraction_that_is_under_way_stores_nothing(person, fake_llm, run_jobs, tables_with, monkeypatch):
    append_messages(person, [NewMessage("user", f"I live in {MARKER}")] * 5)
    fake_llm.responder = lambda body: reply(
        {"facts": [{"key": "city", "value": MARKER, "quote": f"I live in {MARKER}"}]}
    )
    monkeypatch.setattr("memory.model_calls.record_usage", lambda *usage, **how: erase_person(person))

    run_jobs()

    assert fake_llm.requests
    assert not UserFact.objects.exists()
    assert tables_with(MARKER) == set()


def test_a_key_exports_and_erases_only_its_own_bots_people(bot, person, api, other_api):
    assert other_api.get("users/customer-1/export").status_code == 404
    assert other_api.delete("users/customer-1").status_code == 404
    assert other_api.delete(api.url("users/customer-1")).status_code == 404
    assert find_person(bot, "customer-1") == person
