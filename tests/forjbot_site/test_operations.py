import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.installation import Installation
from forjbot_core.jobs import BACKGROUND, record_heartbeat
from forjbot_core.log_context import working_on_turn
from forjbot_site.logs import JsonFormatter, TextFormatter
from forjbot_site.ops import doctor


def test_metrics_need_their_own_key(client, api, monkeypatch):
    assert client.get("/metrics").status_code == 404
    monkeypatch.setenv("FORJBOT_METRICS_KEY", "scrape")
    assert client.get("/metrics").status_code == api.get("/metrics").status_code == 401


def test_metrics_count_turns_tokens_and_workers(client, api, fake_llm, monkeypatch):
    monkeypatch.setenv("FORJBOT_METRICS_KEY", "scrape")
    api.post("chat", {"user": "u", "text": "hello"})
    record_heartbeat(BACKGROUND)
    text = client.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["forjbot_recent_turns", "done", "none", "shop"] == 1
    assert samples["forjbot_model_tokens_total", "prompt", "reply", "shop"] == 10
    assert (samples["forjbot_up", "background worker"], samples["forjbot_up", "replies worker"]) == (1, 0)


@pytest.mark.parametrize("secret", ["123456789:" + "A" * 35, "fb_" + "k" * 43, "user:hunter2"])
def test_log_lines_carry_the_turn_and_no_secret(secret):
    record = logging.LogRecord("x", logging.ERROR, "", 0, "POST https://%s@host\nfailed", (secret,), None)
    with working_on_turn(7):
        line, text = JsonFormatter().format(record), TextFormatter().format(record)
    assert json.loads(line)["turn_id"] == 7
    assert "turn=7" in text
    assert secret not in line + text


def test_doctor_names_each_fault_and_its_cure(bot, fake_llm, fake_embedder, monkeypatch):
    monkeypatch.setattr(doctor, "start_django", lambda: None)
    fake_llm.fail(404, "no such model")
    fake_embedder.down = True
    record_heartbeat(BACKGROUND)
    failed = {check.part: check for check in doctor.examine() if check.state == "failed" and check.part != "disk"}
    assert set(failed) == {"replies worker", "embedder", "default model"}
    assert "no such model" in failed["default model"].found
    assert all(check.cure for check in failed.values())


@pytest.mark.parametrize(
    ("script", "state", "found"),
    [
        (lambda llm: llm.say("", [("get_code_word", {"day": "Monday"})]), "ok", "works with tools"),
        (lambda llm: llm.say("No idea"), "notice", "does not call tools"),
        (lambda llm: llm.fail(400, "This model does not support tools"), "notice", "refuses tools"),
        (lambda llm: llm.say(""), "failed", "returned nothing"),
    ],
)
def test_doctor_says_whether_tools_work(bot, fake_llm, monkeypatch, script, state, found):
    monkeypatch.setattr(doctor, "start_django", lambda: None)
    script(fake_llm)
    check = next(check for check in doctor.examine() if check.part == "default model")
    assert check.state == state
    assert found in check.found


def test_doctor_reports_a_database_that_is_down(tmp_path):
    site = Installation(tmp_path / "home", DATABASE_URL=f"postgresql://forjbot:hunter2@/db?host={tmp_path}")
    result = site.run("doctor", check=False)
    assert result.returncode == 1
    assert "Check DATABASE_URL" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr


def test_the_documented_production_set_up_passes_djangos_checks(tmp_path):
    site = Installation(tmp_path / "home", FORJBOT_PUBLIC_URL="https://bots.example.com", FORJBOT_HTTPS_ONLY="1")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout
