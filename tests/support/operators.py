from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>{{ 7|add:7 }}</b>"


def operator_client(name, bots, *permissions):
    """A signed-in member of these bots, with only the permissions of these codenames."""
    user = User.objects.create_user(name, is_staff=True)
    user.bots.set(bots)
    user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
    client = Client()
    client.force_login(user)
    client.user = user
    return client


def queries_of(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
