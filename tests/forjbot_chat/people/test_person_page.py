from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from forjbot_core.models import EndUser
from forjbot_core.people import ensure_person
from memory.facts.edit import add_fact
from memory.history import NewMessage, append_messages
from memory.models import Conversation

PEOPLE = "/admin/forjbot_core/enduser/"
# A route under a person's address, its method, and the permission it needs beside the right to view people.
ROUTES = [
    ("change/", "get", "view_enduser"),
    ("export/", "get", "change_enduser"),
    ("retry/", "post", "change_enduser"),
    ("delete/", "get", "delete_enduser"),
    ("messages/{message}/remember/", "post", "add_userfact"),
    ("facts/add/", "get", "add_userfact"),
    ("facts/{fact}/", "get", "change_userfact"),
    ("facts/{fact}/retract/", "post", "change_userfact"),
    ("facts/{fact}/delete/", "post", "delete_userfact"),
    ("unsure/{unsure}/accept/", "post", "add_userfact"),
    ("unsure/{unsure}/discard/", "post", "delete_userfact"),
    ("summary/", "get", "change_enduser"),
    ("summary/rebuild/", "post", "change_enduser"),
]


def page_of(person):
    return f"{PEOPLE}{person.pk}/change/"


def belongings(person):
    [message] = append_messages(person, [NewMessage("user", "I keep bees")])
    unsure = person.unsure_facts.create(key="pet", value="bees", quote=message.text, message=message, doubt="name")
    return {"message": message.pk, "unsure": unsure.pk, "fact": add_fact(person, "city", "Perm").pk}


@pytest.mark.parametrize(("route", "method", "permission"), ROUTES)
def test_each_route_needs_its_permission_and_the_operators_own_bot(
    person, other_bot, operator, route, method, permission
):
    stranger = ensure_person(other_bot, "customer-1")
    own, foreign = route.format(**belongings(person)), route.format(**belongings(stranger))
    everything = {needed for _, _, needed in ROUTES}
    allowed, refused = (getattr(operator(*codes), method) for codes in (everything, everything - {permission}))

    assert refused(f"{PEOPLE}{person.pk}/{own}").status_code == 403
    answer = allowed(f"{PEOPLE}{stranger.pk}/{foreign}")
    assert answer.status_code == 404 or answer.url == "/admin/"
    if own != foreign:
        assert allowed(f"{PEOPLE}{person.pk}/{foreign}").status_code == 404
    answer = allowed(f"{PEOPLE}{person.pk}/{own}")
    assert answer.status_code == 200 or answer.url.startswith(page_of(person))


def test_the_list_holds_the_operators_people_and_finds_them(bot, other_bot, operator):
    ensure_person(bot, "telegram:5", display_name="Мария")
    ensure_person(bot, "site-7")
    ensure_person(other_bot, "telegram:5", display_name="Мария Other")
    client = operator("view_enduser")

    def listed(query):
        return {str(row) for row in client.get(PEOPLE, {"q": query}).context["cl"].result_list}

    assert listed("") == {"Мария", "site-7"}
    assert listed("мар") == listed("telegram:5") == {"Мария"}


def test_queries_do_not_grow_with_people_messages_or_facts(bot, person, admin_client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(PEOPLE).status_code == admin_client.get(page_of(person)).status_code == 200
        return len(captured)

    belongings(person)
    add_fact(person, "city", "Omsk")
    queries()
    few = queries()
    EndUser.objects.bulk_create(EndUser(bot=bot, external_id=n, last_message_at=timezone.now()) for n in range(70))
    append_messages(person, [NewMessage(role, "text") for role in ("user", "assistant") * 10])
    for number in range(5):
        add_fact(person, "pet", f"cat {number}")
        add_fact(person, "city", f"Town {number}")

    assert queries() == few


def test_paging_shows_every_message_once_even_at_equal_times(person, admin_client):
    append_messages(person, [NewMessage("user", str(n), datetime(2024, 1, 1 + n // 50, tzinfo=UTC)) for n in range(70)])

    seen, query = [], {}
    while query.get("before", True):
        page = admin_client.get(page_of(person), query).context
        seen, query = [message.text for message in page["transcript"]] + seen, {"before": page["older"]}

    assert seen == [str(n) for n in range(70)]
    assert admin_client.get(page_of(person), {"after": page["newer"]}).context["transcript"][0].text == "10"
    assert admin_client.get(page_of(person), {"around": "9" * 30}).context["transcript"][-1].text == "69"


def test_a_reply_links_to_its_trace_and_waiting_work_is_shown(person, ask, admin_client):
    turn_id = ask("I keep bees")["turn_id"]

    page = admin_client.get(page_of(person)).text

    assert reverse("admin:forjbot_chat_turn_change", args=[turn_id]) in page
    assert "No chat model is configured." in page


def test_users_text_stays_text(person, admin_client):
    markup = "<img src=x onerror=alert(1)>"
    EndUser.objects.update(display_name=markup)
    append_messages(person, [NewMessage("user", markup, speaker=markup)])
    fact = add_fact(person, "pet", markup, category=markup)
    Conversation.objects.update(summary=markup)

    for route in ("change/", f"change/?q={markup}", "delete/", f"facts/{fact.pk}/", f"facts/{fact.pk}/delete/"):
        page = admin_client.get(f"{PEOPLE}{person.pk}/{route}").text
        assert markup not in page
        assert "&lt;img src=x" in page


def test_a_refused_fact_comes_back_with_the_reason(bot, admin_client):
    group = ensure_person(bot, "telegram:-1", is_group=True)

    page = admin_client.post(f"{PEOPLE}{group.pk}/facts/add/", {"key": "city", "value": "Perm"}).text

    assert "not about groups" in page
    assert 'value="Perm"' in page


def test_an_operator_remembers_corrects_and_deletes_in_the_browser(person, browser_page):
    append_messages(person, [NewMessage("user", "Call only after six")])
    add_fact(person, "city", "Kazan")
    page = browser_page
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(page_of(person))

    page.get_by_role("button", name="Remember this").click()
    page.locator(".fact", has_text="Kazan").get_by_role("link", name="Correct").click()
    page.get_by_label("Value").fill("Perm")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("No longer current").click()

    assert "→ Perm" in page.locator(".past .fact").inner_text()
    assert page.locator("svg .node").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.locator(".fact", has_text="after six").get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Delete the fact").click()
    page.get_by_text("mentions a deleted fact").wait_for()
    assert [fact.value for fact in person.facts.filter(status="current")] == ["Perm"]


def test_an_operator_settles_doubts_chooses_what_to_withhold_and_edits_the_summary(person, browser_page):
    texts = ["Would love a Vespa, or a <b>cat</b>", "I have a garden pump", "The garden hose leaks"]
    wish, _, _ = append_messages(person, [NewMessage("user", text) for text in texts])
    for key, value in (("owns", "Vespa"), ("pet", "<b>cat</b>")):
        person.unsure_facts.create(key=key, value=value, quote=wish.text, message=wish, doubt="unconfirmed")
    add_fact(person, "owns", "garden pump")
    page = browser_page
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(page_of(person))

    page.locator("#unsure .fact", has_text="pet <b>cat</b>").get_by_role("button", name="Discard").click()
    page.get_by_text("The claim is discarded.").wait_for()
    page.locator("#unsure").get_by_role("button", name="Accept").click()
    page.get_by_text("The fact is saved.").wait_for()
    page.locator(".fact", has_text="garden pump").get_by_role("link", name="Delete").click()
    assert not page.get_by_label("The garden hose leaks").is_checked()
    page.get_by_label("The garden hose leaks").check()
    page.get_by_label("I have a garden pump").uncheck()
    page.get_by_role("button", name="Delete the fact").click()
    page.get_by_role("link", name="Edit the summary").click()
    page.get_by_label("Summary").fill("Promised a refund.")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Promised a refund.").wait_for()

    assert [str(fact) for fact in person.facts.all()] == ["owns: Vespa"]
    assert not person.unsure_facts.exists()
    assert [message.text for message in person.messages.filter(withheld=True)] == ["The garden hose leaks"]
