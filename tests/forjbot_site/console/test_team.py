from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from forjbot_site.console.models import SignInAttempt

PASSWORD = "correct horse battery"


@pytest.mark.parametrize(
    ("page", "open_to"),
    [
        ("forjbot_core/enduser", {"owner", "operator"}),
        ("forjbot_chat/turn", {"owner", "operator"}),
        ("crm/lead", {"owner", "operator"}),
        ("rag/document", {"owner", "operator"}),
        ("knowledge/suggestion", {"owner", "reviewer"}),
        ("forjbot_core/apikey", {"owner"}),
        ("forjbot_core/modelprovider", {"owner"}),
        ("channels/telegramconnection", {"owner"}),
        ("auth/user", {"owner"}),
    ],
)
def test_each_role_opens_its_own_pages_and_sees_only_those_in_the_sidebar(bot, signed_in, page, open_to):
    for role in ("owner", "operator", "reviewer"):
        client = signed_in(role, bot)
        assert client.get(f"/admin/{page}/").status_code == (200 if role in open_to else 403)
        assert (f'href="/admin/{page}/"' in client.get("/admin/").text) == (role in open_to)


def test_an_owner_adds_an_operator_who_can_sign_in(bot, other_bot, signed_in, client):
    owner = signed_in("owner", bot)
    form = {"username": "desk", "new_password": PASSWORD, "roles": "operator", "is_active": "on", "is_superuser": "on"}
    assert owner.post("/admin/auth/user/add/", {**form, "own_bots": other_bot.pk}).status_code == 200
    assert owner.post("/admin/auth/user/add/", {**form, "own_bots": bot.pk}).status_code == 302
    assert not User.objects.get(username="desk").is_superuser
    client.post("/admin/login/", {"username": "desk", "password": PASSWORD})
    assert client.get("/admin/crm/lead/").status_code == 200


def test_an_owner_cannot_take_over_someone_with_wider_access(bot, other_bot, signed_in, admin_user):
    bot.members.add(admin_user)
    owner, shared = signed_in("owner", bot), signed_in("operator", bot, other_bot).user
    for target in (shared, admin_user):
        form = {"username": target.username, "new_password": PASSWORD, "own_bots": bot.pk, "is_active": "on"}
        owner.post(f"/admin/auth/user/{target.pk}/change/", form)
        assert not User.objects.get(pk=target.pk).check_password(PASSWORD)


def test_guessing_is_throttled_by_address_and_only_for_a_while(client, admin_user):
    def sign_in(password, address="127.0.0.1"):
        client.logout()
        return client.post("/admin/login/", {"username": "admin", "password": password}, REMOTE_ADDR=address)

    for _ in range(5):
        assert "Too many" not in sign_in("guess").text
    assert "Too many failed sign-ins" in sign_in("password").text
    assert sign_in("password", address="127.0.0.2").status_code == 302
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert sign_in("password").status_code == 302
