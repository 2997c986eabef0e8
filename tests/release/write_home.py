"""Runs inside the release's tree: fills a home, leaves a job of every kind queued, and backs it up.

It imports the release's modules, not today's. It prints the keys that it was issued, and what the release read back.
"""

import io
import json
import sys
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils.module_loading import import_string

from forjbot_site.bootstrap import start_django

start_django()

# ruff: noqa: E402
from django_q.models import OrmQ
from django_q.scheduler import scheduler

from forjbot_chat.channels.models import TelegramConnection
from forjbot_chat.channels.replies import wake_replies
from forjbot_core.models import BotConfig, ModelProvider
from forjbot_site.first_run import create_first_operator
from forjbot_site.schedules import install_schedules
from knowledge.models import Project
from tests.rag.samples import manual
from tests.release import stored_values as stored
from tests.support.api_client import BotApi
from tests.support.fake_telegram import TOKEN, message_update
from tests.support.jobs import run_queued_jobs

APPS = ["auth.user", "forjbot_core", "forjbot_chat", "memory", "rag", "crm", "knowledge"]
APPS += ["gaps", "handoff", "notifications", "channels"]
READ_BACK = ["users/anna", "users/anna/facts", "users/anna/loyalty", "users/anna/export", "users/boris/handoff"]
READ_BACK += ["leads", "handoffs", "notification-recipients"]


def forjbot(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue().strip()


def ok(response):
    assert response.status_code < 300, response.content
    return response.json()


def upload(api, name, content):
    return ok(api.upload("documents", file=SimpleUploadedFile(name, content)))["id"]


def chat(api, user, text):
    return ok(api.post("chat", {"user": user, "text": text}))


def tell(api, user, text):
    message = {"id": "m1", "role": "user", "text": text, "at": "2026-03-10T12:00:00Z"}
    ok(api.post(f"users/{user}/messages", {"messages": [message]}))


def remember(api, title, body):
    return ok(api.post("/api/v1/projects/repository/remember", {"type": "decision", "title": title, "body": body}))


def store_finished_work(shop, plain, project):
    upload(shop, "доставка.md", stored.DELIVERY.encode())
    upload(shop, "manual.docx", manual("pump"))
    upload(plain, "prices.csv", stored.PRICES.encode())
    tell(shop, "anna", "I live in Porto.")
    ok(shop.post("users/anna/facts", {"key": "pet", "value": "a cat named Mila"}))
    long_history = [{"role": "user", "text": f"Order {number} has arrived."} for number in range(60)]
    ok(shop.post("users/anna/messages", {"messages": long_history}))
    old = remember(project, "Keep carts in Redis", "Carts are kept in Redis.")
    remember(project, "Keep carts in PostgreSQL", f"Carts are kept in PostgreSQL.\n\nSupersedes: {old['id']}")
    run_queued_jobs()
    answered = chat(shop, "anna", stored.QUESTION)
    chat(shop, "boris", stored.UNANSWERED)
    chat(shop, "boris", "/operator")
    ok(shop.post("users/boris/handoff/replies", {"text": "Olga here.", "operator": "Olga"}))
    ok(shop.post("users/anna/process"))
    run_queued_jobs()
    [gap] = ok(shop.get("gaps"))["items"]
    ok(shop.post(f"gaps/{gap['id']}/answer", {"answer": "Bicycles are 12 euros a day."}))
    run_queued_jobs()
    return answered


def leave_jobs_queued(shop, project, webhook_secret, folder):
    upload(shop, "warranty.md", stored.UNREAD.encode())
    tell(shop, "clara", "I work as a beekeeper.")
    chat(shop, "dmitri", stored.UNANSWERED)
    chat(shop, "elena", "/operator")
    remember(project, "Send invoices monthly", "Invoices go out on the first day.")
    secret = {"X-Telegram-Bot-Api-Secret-Token": webhook_secret}
    update = message_update("How much is a courier?")
    ok(Client().post("/webhooks/telegram/shop", update, content_type="application/json", headers=secret))
    wake_replies()

    forjbot("knowledge", "init", folder / "dropped")
    console = Client()
    console.login(username="admin", password=stored.PASSWORD)
    console.post(f"/admin/knowledge/project/{Project.objects.get(slug='dropped').pk}/delete/", {"post": "yes"})

    install_schedules()
    scheduler()
    BotConfig.objects.filter(slug="shop").update(vision_provider=ModelProvider.objects.get())
    TelegramConnection.objects.update(checked_at=None)
    for app in ("rag", "forjbot_chat.channels"):
        import_string(f"{app}.tasks.sweep")()


def main(folder, model_url, receiver_url):
    assert Path.cwd() == settings.BUNDLED_DIR, "an installed ForjBot was imported in place of the release"
    settings.ALLOWED_HOSTS.append("testserver")
    create_first_operator()
    bots = {slug: json.loads(forjbot("createbot", slug, "--json")) for slug in ("shop", "plain")}
    provider = ModelProvider.objects.create(name="Model", base_url=model_url, model="m", api_key=stored.PROVIDER_KEY)
    BotConfig.objects.filter(slug="shop").update(provider=provider)
    forjbot("connect", "shop", "telegram", "--token", TOKEN)
    forjbot("connect", "shop", "webhook", "--callback-url", receiver_url)
    forjbot("knowledge", "init", folder / "repository")
    project_key = forjbot("knowledge", "key", "repository")
    shop, plain = (BotApi(slug, bot["api_key"]) for slug, bot in bots.items())
    project = BotApi("", project_key)

    answered = store_finished_work(shop, plain, project)
    recipient = ok(shop.post("notification-recipients", {"kind": "webhook", "address": receiver_url}))
    leave_jobs_queued(shop, project, bots["shop"]["webhook_secret"], folder)
    forjbot("backup", folder / "backup.tar")
    return {
        "bots": bots,
        "project_key": project_key,
        "recipient_secret": recipient["secret"],
        "answered": answered,
        "queued": sorted({job.func() for job in OrmQ.objects.all()}),
        "replies": {path: ok(shop.get(path)) for path in READ_BACK},
        "apps": APPS,
        "rows": json.loads(forjbot("dumpdata", "--all", *APPS)),
    }


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]), *sys.argv[2:])))
