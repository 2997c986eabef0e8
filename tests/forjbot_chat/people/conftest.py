import json

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from forjbot_chat.channels.inbox import Incoming, Party, accept
from forjbot_core.people import ensure_person
from tests.support.replies import answer_queued


@pytest.fixture
def tables_with(db):
    """The names of the tables in which any row holds the text, in any column or case."""

    def tables_with(text):
        found = set()
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names(cursor):
                cursor.execute(f'SELECT FROM "{table}" held WHERE strpos(lower(held::text), %s) > 0', [text.lower()])
                found |= {table} if cursor.rowcount else set()
        jobs = [SignedPackage.loads(payload) for payload in OrmQ.objects.values_list("payload", flat=True)]
        return found | ({"django_q_ormq"} if text.lower() in json.dumps(jobs, default=str).lower() else set())

    return tables_with


@pytest.fixture
def tell(bot):
    """A Telegram message, privately or in a group, answered. Returns its turn, if that outlives it."""
    ids = iter(range(1000))

    def tell(text, user="42", name="", group=None):
        author = Party(user, name)
        chat = Party(group, "Club", is_group=True) if group else author
        turn = accept(bot, Incoming("telegram", str(next(ids)), chat, text, author if group else None))
        answer_queued()
        return bot.turns.filter(pk=turn.pk).first()

    return tell


@pytest.fixture
def telegram_person(bot):
    return ensure_person(bot, "telegram:42")


@pytest.fixture
def operator(bot, django_user_model):
    """A console client for a member of `bot` with exactly these permissions."""

    def operator(*codenames):
        user = django_user_model.objects.create(username=f"operator-{django_user_model.objects.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        bot.members.add(user)
        client = Client()
        client.force_login(user)
        return client

    return operator
