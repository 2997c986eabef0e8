"""The operator's journeys in a real browser, at the width of a phone, with markup in every name and message."""

import pytest
from playwright.sync_api import expect

from crm.leads import LeadDetails, record_lead
from forjbot_core.people import ensure_person
from tests.support.operators import MARKUP

expect.set_options(timeout=20_000)


@pytest.fixture
def page(browser_page):
    browser_page.set_viewport_size({"width": 390, "height": 780})
    return browser_page


def check(page):
    assert page.locator("img[src=x]").count() == 0
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_a_handoff_a_lead_and_a_gap(page, ask, api, bot, run_jobs):
    person = ensure_person(bot, "customer-1", display_name=MARKUP)
    ask(f"Do you offer instalments? {MARKUP}")
    page.goto("/admin/handoff/handoff/")
    expect(page.get_by_text("No one is waiting.")).to_be_visible()
    ask(f"/operator {MARKUP}")
    expect(page.locator(".inbox-row")).to_contain_text(MARKUP)
    check(page)

    page.locator(".inbox-row").click()
    page.get_by_label("Your reply").fill(f"Your phone, please. {MARKUP}")
    ask("It is +7 900 000-00-00")
    expect(page.locator(".bubble.user").last).to_contain_text("It is +7 900")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".bubble.operator")).to_contain_text(MARKUP)
    expect(page.locator(".bubble.operator")).to_be_in_viewport()
    check(page)
    page.get_by_role("button", name="Hand back").click()
    expect(page.get_by_text("The bot is answering.")).to_be_visible()
    [reply] = api.get("users/customer-1/handoff").json()["replies"]
    assert reply["text"] == f"Your phone, please. {MARKUP}"

    page.get_by_role("link", name="Lead +79000000000").click()
    page.locator("#id_stage").select_option("won")
    page.locator("#id_notes").fill(MARKUP)
    record_lead(person, LeadDetails(email="late@example.com"))
    check(page)
    page.get_by_role("button", name="Save", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export this list as CSV").click()
    assert '"late@example.com","","","won"' in download.value.path().read_text(encoding="utf-8")
    check(page)

    run_jobs()
    page.goto("/admin/gaps/gap/")
    check(page)
    page.get_by_role("link", name="Do you offer instalments?").click()
    page.get_by_label("Question").fill("Do you offer instalments?")
    page.get_by_role("textbox", name="Answer").fill(f"Yes, six monthly instalments. {MARKUP}")
    check(page)
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_text("The bot now answers from it.")).to_be_visible()
    assert "six monthly instalments" in ask("Are instalments offered?")["reply"]
