from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from forjbot_chat.channels.models import Outgoing, TelegramConnection, WebhookConnection
from forjbot_chat.channels.outbox import send_notice
from forjbot_chat.channels.telegram.connect import keep_token
from forjbot_chat.notifications.models import Recipient
from forjbot_core.models import ApiKey, ModelProvider
from knowledge.models import ProjectKey
from knowledge.projects import prepare_folder, register
from knowledge.suggestions import approve_suggestion, file_suggestion
from tests.support.data import MARKER
from tests.support.documents import give_documents
from tests.support.fake_telegram import TOKEN


@pytest.fixture
def busy(bot, api, fake_llm, run_jobs, tmp_path):
    """A bot and a project that have a row of every kind, with MARKER wherever text can go."""
    bot.name = f"Shop {MARKER}"
    bot.provider = ModelProvider.objects.create(name=MARKER, base_url=fake_llm.url, model=MARKER)
    bot.save()
    ApiKey(bot=bot, name=MARKER).issue()
    bot.synonyms.create(word=MARKER, means=f"striped {MARKER}")
    keep_token(bot, TOKEN)
    TelegramConnection.objects.update(last_error=MARKER)
    WebhookConnection.objects.get_or_create(bot=bot)
    Recipient.objects.create(bot=bot, address="1")
    Outgoing.objects.filter(pk=send_notice(bot, "1", MARKER).pk).update(error=MARKER)
    give_documents(bot, **{"terms-zebrafish": f"# Delivery\n\nDelivery costs 8 euros. {MARKER}"})
    figure = ContentFile(MARKER.encode(), name="figure.png")
    bot.documents.get().images.create(caption=MARKER, file=figure, width=1, height=1)
    calls = [("memory_hint", {"note": MARKER}), ("adjust_metric", {"metric_delta": 3, "reason": MARKER})]
    fake_llm.say(f"8 euros {MARKER}", calls)
    fake_llm.say("I don't know.")
    for text in (f"What does delivery cost? I am at a@example.com {MARKER}", f"Do you sell bicycles? {MARKER}"):
        api.post("chat", {"user": "customer", "text": text})
    api.post("chat", {"user": "customer", "text": "/operator"})
    bot.people.update(display_name=MARKER)
    person = bot.people.get()
    said = {"message": person.messages.earliest("id"), "quote": MARKER, "doubt": "unconfirmed"}
    person.unsure_facts.create(key="pet", value=MARKER, **said)
    api.post("checks", {"question": f"What does delivery cost? {MARKER}", "must": [MARKER]})
    api.post("check-runs")

    (tmp_path / "project").mkdir()
    prepare_folder(tmp_path / "project", MARKER, "operator", "operator")
    project = register(tmp_path / "project", MARKER)
    approve_suggestion(file_suggestion(project, "decision", f"Use {MARKER}", MARKER, origin="test"), by="test")
    file_suggestion(project, "decision", f"Drop {MARKER}", f"Never {MARKER}", origin=MARKER)
    project_key = ProjectKey(project=project, name=MARKER).issue()
    run_jobs()
    return SimpleNamespace(bot=bot, project=project, project_key=project_key)
