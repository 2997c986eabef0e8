import re

import pytest

from forjbot_core.auth import bot_for_key
from forjbot_core.models import ModelProvider

TEST_BUTTON = "forjbot_core_modelprovider_test_connection"


@pytest.fixture
def provider_form(fake_llm):
    limits = {"context_tokens": 4096, "max_output_tokens": 500, "timeout_seconds": 5}
    return {"name": "Local", "base_url": fake_llm.url, "model": "scripted", "api_key": "sk-marker", **limits}


def test_the_connection_test_reports_both_outcomes(admin_client, fake_llm, provider_form):
    page = admin_client.post("/admin/forjbot_core/modelprovider/add/", {**provider_form, TEST_BUTTON: ""}, follow=True)
    assert b"The connection works" in page.content
    assert fake_llm.headers[0]["Authorization"] == "Bearer sk-marker"
    fake_llm.fail(404, "no such model")
    page = admin_client.post(page.request["PATH_INFO"], {**provider_form, TEST_BUTTON: ""}, follow=True)
    assert b"no such model" in page.content


@pytest.mark.parametrize(
    ("script", "level", "report"),
    [
        (lambda llm: llm.say("", [("get_code_word", {"day": "Monday"})]), "success", "and so do tools"),
        (lambda llm: llm.say("No idea"), "warning", "without calling the test tool"),
        (lambda llm: llm.fail(400, "This model does not support tools"), "warning", "refuses tools"),
        (lambda llm: llm.say(""), "error", "returned nothing"),
    ],
)
def test_the_connection_test_says_whether_tools_work(admin_client, fake_llm, provider_form, script, level, report):
    script(fake_llm)
    page = admin_client.post("/admin/forjbot_core/modelprovider/add/", {**provider_form, TEST_BUTTON: ""}, follow=True)
    assert [note.level_tag for note in page.context["messages"] if report in note.message] == [level]


def test_a_providers_key_is_kept_but_never_shown_or_sent_elsewhere(admin_client, provider_form):
    provider = ModelProvider.objects.create(**provider_form)
    address = f"/admin/forjbot_core/modelprovider/{provider.pk}/change/"
    assert b"sk-marker" not in admin_client.get(address).content
    admin_client.post(address, {**provider_form, "name": "Renamed", "api_key": ""})
    moved = admin_client.post(address, {**provider_form, "base_url": "http://elsewhere.invalid/v1", "api_key": ""})
    assert b"enter the key again" in moved.content
    provider.refresh_from_db()
    assert (provider.name, provider.api_key, provider.base_url) == ("Renamed", "sk-marker", provider_form["base_url"])


def test_a_new_api_key_is_shown_once(admin_client, bot):
    page = admin_client.post("/admin/forjbot_core/apikey/add/", {"bot": bot.pk, "name": "site"})
    secret = re.search(r"fb_[\w-]{40,}", page.text)[0]
    assert bot_for_key(secret) == bot
    assert secret not in admin_client.get("/admin/forjbot_core/apikey/").text
