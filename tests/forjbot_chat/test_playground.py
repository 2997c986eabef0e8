from playwright.sync_api import expect

from memory.models import UserFact
from tests.support.documents import give_documents

MARKUP = "<img src=x onerror=\"throw 'ran'\">"


def test_an_operator_asks_and_sees_the_source(browser_page, bot):
    give_documents(bot, delivery="# Delivery\n\nCourier delivery costs 8 euros. `<script>throw 'ran'</script>`")
    browser_page.goto("/admin/chat/")
    for text in (MARKUP, "How much does courier delivery cost?"):
        browser_page.get_by_label("Message").fill(text)
        browser_page.keyboard.press("Enter")
        expect(browser_page.locator(".from-person").last).to_have_text(text)
    expect(browser_page.locator(".reply").last).to_contain_text("8 euros")
    expect(browser_page.locator(".source summary")).to_contain_text("delivery.md")


def test_the_test_chat_leaves_no_facts(admin_client, bot, fake_llm):
    fake_llm.say("Noted.", [("memory_hint", {"note": "Has a cat"})])
    page = admin_client.post(f"/admin/chat/?bot={bot.pk}", {"text": "I have a cat"}, follow=True)
    assert b"Noted." in page.content
    assert not UserFact.objects.exists()


def test_a_models_markdown_is_shown_as_in_telegram_and_its_markup_as_text(admin_client, bot, fake_llm):
    fake_llm.say("**Yes**, <img src=x> [here](javascript:alert(1))")
    page = admin_client.post(f"/admin/chat/?bot={bot.pk}", {"text": "hello"}, follow=True).text
    assert "<b>Yes</b>, &lt;img src=x&gt;" in page and 'href="javascript' not in page
