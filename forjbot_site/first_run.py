"""What an empty installation is given: its first operator, and a bot with something to answer from."""

import os
import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from forjbot_core.models import BotConfig
from rag.ingest import ingest_now

OPERATOR = "admin"
DEMO_SLUG = "demo-shop"


def create_first_operator() -> str | None:
    """Returns how to sign in, or None if there is an operator already."""
    if User.objects.exists():
        return None
    chosen = os.environ.get("FORJBOT_ADMIN_PASSWORD")
    password = chosen or secrets.token_urlsafe(12)
    try:
        with transaction.atomic():
            User.objects.create_superuser(OPERATOR, password=password)
    except IntegrityError:  # another web process was first
        return None
    if chosen:
        return f"Sign in as {OPERATOR}, with the password in FORJBOT_ADMIN_PASSWORD."
    return f"Sign in as {OPERATOR}, password: {password}  (shown only now)"


def demo_documents() -> list[Path]:
    return sorted((settings.BUNDLED_DIR / "examples" / "demo-shop").glob("*.md"))


def create_demo_bot() -> None:
    bot, created = BotConfig.objects.get_or_create(slug=DEMO_SLUG, defaults={"name": "Demo shop"})
    if created:
        for path in demo_documents():
            ingest_now(bot, path.name, path)
