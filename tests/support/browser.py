import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Refused by the resolver, because Playwright's own routing would turn the browser's cache off.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"


def find_chromium():
    names = [os.environ.get("FORJBOT_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def open_page(base_url, session_id=None, size=(1280, 850), locale="en"):
    """A page that fails its test on a script error, or on a request to any other server."""
    chromium = find_chromium()
    if not chromium:
        pytest.skip("no Chromium on PATH; install it or set FORJBOT_TEST_CHROMIUM")
    faults = []

    def note_foreign_request(request):
        if not request.url.removeprefix("blob:").startswith(base_url):
            faults.append(f"request to {request.url}")

    def note_logged_error(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):  # a page's own 404
            faults.append(f"{message.text} at {message.location['url']}")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, LOOPBACK_ONLY])
        context = browser.new_context(base_url=base_url, viewport={"width": size[0], "height": size[1]}, locale=locale)
        context.on("request", note_foreign_request)
        if session_id:
            context.add_cookies([{"name": "sessionid", "value": session_id, "url": base_url}])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_logged_error)
        yield page
        browser.close()
    assert not faults
