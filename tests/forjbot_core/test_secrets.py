from django.db import connection

from forjbot_core.auth import bot_for_key
from forjbot_core.models import ApiKey, ModelProvider


def stored(table):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT t::text FROM {table} t")
        return str(cursor.fetchall())


def test_an_api_key_is_stored_only_as_a_hash(bot):
    secret = ApiKey(bot=bot).issue()
    assert secret not in stored("forjbot_core_apikey")
    assert bot_for_key(secret) == bot
    assert bot_for_key(secret[:-1]) is None


def test_a_provider_key_is_encrypted(db):
    ModelProvider.objects.create(name="p", base_url="http://llm/v1", model="m", api_key="sk-marker")
    assert "sk-marker" not in stored("forjbot_core_modelprovider")
    assert ModelProvider.objects.get().api_key == "sk-marker"


def test_saving_under_the_wrong_secret_key_keeps_the_stored_secret(db, settings):
    ModelProvider.objects.create(name="p", base_url="http://llm/v1", model="m", api_key="sk-marker")
    right_key, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    provider = ModelProvider.objects.get()
    assert provider.api_key == ""
    provider.save()
    settings.SECRET_KEY = right_key
    assert ModelProvider.objects.get().api_key == "sk-marker"
