import json
from types import SimpleNamespace

import pytest

from benchmarks.installation import Installation, wait_until
from tests.release import stored_values as stored
from tests.release.checkout import ROOT, extract, is_in_history, run_module
from tests.support.fake_llm import FakeLLM
from tests.support.fake_tei import FakeTei
from tests.support.fake_telegram import FakeTelegram
from tests.support.notifications import Receiver

RELEASE = "d1160a0"


@pytest.fixture(scope="module")
def services():
    with FakeLLM() as llm, FakeTei() as tei, FakeTelegram() as telegram, Receiver() as receiver:
        llm.responder = stored.respond
        environment = {
            "FORJBOT_EMBEDDER": tei.url,
            "FORJBOT_TELEGRAM_URL": telegram.address,
            "FORJBOT_PUBLIC_URL": "https://shop.invalid",
            "FORJBOT_BURST_SECONDS": "0",
            "RELATION_DECAY_ENABLED": "1",
        }
        yield SimpleNamespace(llm=llm, telegram=telegram, receiver=receiver, environment=environment)


@pytest.fixture(scope="module")
def written(services, tmp_path_factory):
    """A home, a backup and a repository that the release's own code wrote, with what `write_home` printed."""
    if not is_in_history(RELEASE):
        pytest.skip(f"the released commit {RELEASE} is not in this checkout's history")
    folder = tmp_path_factory.mktemp("release")
    site = Installation(folder / "home", FORJBOT_ADMIN_PASSWORD=stored.PASSWORD, **services.environment)
    arguments = folder, services.llm.url, services.receiver.address
    tree = extract(RELEASE, folder / "code")
    printed = run_module(tree, "tests.release.write_home", *arguments, environment=site.environment)
    return SimpleNamespace(release=RELEASE, folder=folder, **json.loads(printed))


@pytest.fixture(scope="module", params=["home", "backup"])
def upgraded(request, written, services):
    """Today's code serving what the release wrote, once its background work is done."""
    services.receiver.secret = written.recipient_secret
    for heard in (services.llm.headers, services.telegram.calls, services.receiver.events):
        heard.clear()
    with Installation(written.folder / request.param, PYTHONPATH=str(ROOT), **services.environment) as site:
        if request.param == "backup":
            site.run("restore", written.folder / "backup.tar")
        rows = json.loads(site.run("dumpdata", "--all", *written.apps).stdout)
        site.serve()
        with site.client(written.bots["shop"]) as shop, site.client(written.bots["plain"]) as plain:
            wait_until(lambda: not any(bot.get("status").json()["pending"] for bot in (shop, plain)), "the queue", 60)
            yield SimpleNamespace(site=site, shop=shop, plain=plain, migrated_rows=rows)
