import json

import pytest
from django.db import connection as database

from crm.models import Lead
from forjbot_chat.channels.models import Outgoing
from forjbot_core.models import EndUser
from memory.models import Message
from tests.support.replies import drain_replies

PERSON = 918273645


def tables_holding(*marks):
    with database.cursor() as cursor:

        def holds(table):
            cursor.execute(f'SELECT FROM "{table}" t WHERE t::text ~ %s', ["|".join(map(str, marks))])
            return cursor.rowcount

        return [table for table in database.introspection.table_names() if holds(table)]


def test_an_export_arrives_as_a_file_even_past_the_limit(write, telegram, configure):
    configure(daily_messages_per_person=1)
    for text in ("my cat is Барсик", "one too many", "/export"):
        write(text)
    drain_replies()
    [file] = telegram.sent("sendDocument", chat=42)
    assert "my cat is Барсик" in json.dumps(json.loads(file["document"]), ensure_ascii=False)


@pytest.mark.parametrize("blocked", [False, True])
def test_after_forget_nothing_is_left_whether_or_not_the_confirmation_arrives(write, telegram, blocked):
    write("my word is zebrafish", user=PERSON)
    write("/forget", user=PERSON)
    drain_replies()
    assert tables_holding(PERSON, "zebrafish")
    telegram.fail("sendMessage", 403 if blocked else 502)
    write("yes", user=PERSON)
    drain_replies()
    drain_replies()
    assert len(telegram.texts(chat=PERSON)) == (2 if blocked else 3)
    assert tables_holding(PERSON, "zebrafish") == []


def test_updates_that_come_again_after_forget_neither_restore_nor_erase(write, post_update):
    old = [write("my word is zebrafish"), write("/forget confirm")]
    write("written right after")
    drain_replies()
    for update in old:
        post_update(update)
    drain_replies()
    assert list(Message.objects.filter(role="user").values_list("text", flat=True)) == ["written right after"]
    assert EndUser.objects.count() == 1 and not Outgoing.objects.exists()


def test_a_shared_contact_becomes_the_persons_lead(write):
    write(contact={"phone_number": "79000000000", "first_name": "Ana", "user_id": 42})
    drain_replies()
    assert Lead.objects.get().phone == "+79000000000"
