"""What every console form shares: it notices others' changes, takes effect once, and keeps what was typed."""

import re

import pytest
from django.contrib import admin
from django.contrib.sessions.models import Session
from django.utils.html import escape
from playwright.sync_api import expect

from forjbot_chat.channels.models import WebhookConnection
from forjbot_core.models import ApiKey, BotConfig, ModelProvider
from knowledge.models import ProjectKey
from memory.summary.edit import shown_summary, write_summary
from tests.support.forms import form_in, notices

PROVIDERS = "/admin/forjbot_core/modelprovider/"


@pytest.fixture
def owner(busy, signed_in):
    client = signed_in("owner", busy.bot, busy.project)
    ModelProvider.objects.update(added_by=client.user)
    return client


def test_every_form_sent_back_untouched_saves_and_sees_no_change(owner):
    saved = set()
    for model in admin.site._registry:
        for pk in model._base_manager.values_list("pk", flat=True)[:2]:
            address = f"/admin/{model._meta.app_label}/{model._meta.model_name}/{pk}/change/"
            page = owner.get(address)
            if page.status_code == 200 and 'name="_save"' in page.text:
                form = form_in(page, "seen")
                assert "Someone else" not in notices(owner.post(address, form, follow=True)), address
                assert form_in(owner.get(address), "seen")["seen"] == form["seen"], address
                saved.add(model._meta.model_name)
    assert saved >= {"botconfig", "modelprovider", "lead", "project", "user", "synonym", "recipient", "check"}


def test_changes_to_different_fields_are_both_kept_and_said(owner, bot):
    address = f"/admin/forjbot_core/botconfig/{bot.pk}/change/"
    form = form_in(owner.get(address), "seen")
    BotConfig.objects.update(greeting="Theirs", tool_save_lead=False, provider=None, daily_tokens=5000)
    page = owner.post(address, form | {"name": "Mine"}, follow=True)
    assert "Someone else changed this" in notices(page)
    bot.refresh_from_db()
    assert (bot.name, bot.greeting, bot.tool_save_lead, bot.provider, bot.daily_tokens) == (
        "Mine",
        "Theirs",
        False,
        None,
        5000,
    )


def test_changes_to_one_field_stop_the_form_until_it_is_sent_again(owner, bot):
    address = f"/admin/forjbot_core/botconfig/{bot.pk}/change/"
    form = form_in(owner.get(address), "seen")
    BotConfig.objects.update(greeting="Theirs <b>", trace_days=3)
    page = owner.post(address, form | {"greeting": "Mine"})
    assert "changed this to: Theirs &lt;b&gt;" in page.text
    assert BotConfig.objects.get().greeting == "Theirs <b>"
    owner.post(address, form_in(page, "seen"))
    assert BotConfig.objects.values_list("greeting", "trace_days").get() == ("Mine", 3)


def test_a_summary_that_moved_on_is_not_overwritten_unseen(owner, bot):
    person = bot.people.get()
    address = f"/admin/forjbot_core/enduser/{person.pk}/summary/"
    form = form_in(owner.get(address), "seen")
    write_summary(person, "Newer")
    page = owner.post(address, form | {"summary": "Typed"})
    assert (shown_summary(person), form_in(page, "seen")["summary"]) == ("Newer", ["Typed"])


@pytest.mark.parametrize(("page", "model"), [("forjbot_core/apikey", ApiKey), ("knowledge/projectkey", ProjectKey)])
def test_a_reload_makes_no_second_key(owner, busy, page, model):
    before, address = model.objects.count(), f"/admin/{page}/add/"
    typed = {"name": "site", "bot": busy.bot.pk, "project": busy.project.pk}
    form = form_in(owner.get(address), "name") | typed
    assert "new-key" in owner.post(address, form).text
    again = owner.post(address, form, follow=True)
    assert "sent already" in notices(again)
    assert (again.request["PATH_INFO"], model.objects.count()) == (f"/admin/{page}/", before + 1)
    owner.post(address, form_in(owner.get(address), "name") | typed)
    assert model.objects.count() == before + 2


def test_a_reload_does_not_renew_a_secret_again(owner):
    address = f"/admin/channels/webhookconnection/{WebhookConnection.objects.get().pk}/change/"
    form = form_in(owner.get(address), "seen") | {"callback_url": "http://crm/in", "renew_secret": "on", "save": ""}
    shown = owner.post(address, form).text
    owner.post(address, form)
    assert WebhookConnection.objects.get().secret in shown


def test_a_refused_form_may_be_sent_again_and_keeps_its_typed_key(owner):
    form = form_in(owner.get(f"{PROVIDERS}add/"), "api_key") | {"name": "New", "api_key": "sk-typed"}
    for _ in range(2):
        assert form_in(owner.post(f"{PROVIDERS}add/", form), "api_key")["api_key"] == ["sk-typed"]


def test_a_stored_key_shows_as_stored_and_can_be_cleared(owner, bot):
    address = f"{PROVIDERS}{bot.provider_id}/change/"
    assert "One is stored" not in owner.get(address).text
    owner.post(address, form_in(owner.get(address), "seen") | {"api_key": "sk-stored"})
    page = owner.get(address)
    assert "One is stored" in page.text and "sk-stored" not in page.text
    assert "sk-stored" not in owner.post(address, form_in(page, "seen") | {"_test": ""}).text
    owner.post(address, form_in(page, "seen") | {"clear_api_key": "on"})
    assert ModelProvider.objects.get().api_key == ""


def test_a_provider_is_tested_before_it_is_saved(owner, fake_llm):
    typed = {"name": "New", "base_url": fake_llm.url, "model": "m", "api_key": "sk-typed", "_test": ""}
    page = owner.post(f"{PROVIDERS}add/", form_in(owner.get(f"{PROVIDERS}add/"), "api_key") | typed)
    assert "The connection works" in page.text
    assert fake_llm.headers[-1]["Authorization"] == "Bearer sk-typed"
    assert form_in(page, "api_key")["api_key"] == ["sk-typed"]
    assert not ModelProvider.objects.filter(name="New").exists()


def test_a_provider_in_use_is_neither_deleted_nor_displaced_without_a_warning(owner, bot):
    assert re.search(f"in use .*{re.escape(escape(bot.name))}", owner.get(f"{PROVIDERS}{bot.provider_id}/delete/").text)
    assert escape(f"{bot.name}, in place of {bot.provider}") in owner.get(f"{PROVIDERS}add/").text


def test_a_reply_survives_an_ended_session_and_goes_once(transactional_db, phone_of, signed_in, bot, person):
    operator = signed_in("operator", bot)
    operator.user.set_password("a long password")
    operator.user.save()
    operator.force_login(operator.user)
    with phone_of(operator) as page:
        page.goto(f"/admin/handoff/handoff/chat/{person.pk}/")
        page.get_by_label("Your reply").fill("It ships tomorrow.")
        Session.objects.all().delete()
        page.get_by_role("button", name="Send").click()
        page.get_by_label("Username").fill(operator.user.username)
        page.locator("#id_password").fill("a long password")
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_text("so this was not sent")).to_be_visible()
        expect(page.get_by_label("Your reply")).to_have_value("It ships tomorrow.")
        page.get_by_role("button", name="Send").dblclick()
        expect(page.locator(".bubble.operator")).to_have_count(1)
        page.go_back()
        page.get_by_role("button", name="Hand back").click()
        expect(page.get_by_text("The bot is answering.")).to_be_visible()
    assert person.messages.count() == 1
