import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from forjbot_chat.checks.models import Check, Run
from tests.support.fake_llm import failure


def test_saved_checks_that_pass(add, fake_llm, capsys):
    add("Is it fine?", "OK")
    call_command("check", "shop")
    assert "1 passed, 0 failed." in capsys.readouterr().out


def test_a_file_is_run_without_being_saved_and_a_failure_exits_with_1(bot, fake_llm, tmp_path, capsys):
    file = tmp_path / "cases.jsonl"
    file.write_text(
        '{"id": "a", "turns": ["Fine?"], "must": ["OK"]}\n{"id": "b", "turns": ["Price?"], "must": ["390"]}'
    )
    with pytest.raises(SystemExit, match="1"):
        call_command("check", "shop", str(file))
    output = capsys.readouterr().out
    assert all(line in output for line in ("ok    a: Fine?", "FAIL  b: Price?", "missing: 390", "1 passed, 1 failed."))
    assert not Check.objects.exists()
    assert not Run.objects.exists()


def test_a_model_that_is_down_is_neither_a_pass_nor_a_failure(add, fake_llm, capsys):
    for number in range(4):
        add(f"Do you sell {number} bicycles?", answerable=False)
    fake_llm.responder = lambda body: failure(404, "no such model")
    with pytest.raises(SystemExit, match="1"):
        call_command("check", "shop")
    output = capsys.readouterr().out
    assert "no such model" in output
    assert "0 passed, 0 failed, 4 not judged" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shpo"], "no bot 'shpo'"),
        (["shop"], "no saved checks"),
        (["shop", "absent.csv"], "Cannot read absent.csv"),
        (["shop", "a.csv", "b.csv"], "at most one file"),
    ],
)
def test_mistakes_are_named(bot, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("check", *arguments)


def test_an_app_label_goes_to_django_unless_a_bot_has_that_slug(bot, capsys):
    call_command("check", "crm")
    assert "System check identified no issues" in capsys.readouterr().out
    bot.slug = "crm"
    bot.save()
    with pytest.raises(CommandError, match="no saved checks"):
        call_command("check", "crm")


@pytest.mark.parametrize("arguments", [[], ["--deploy"], ["--deploy", "auth"]])
def test_djangos_check_still_starts_no_database(arguments, tmp_path):
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "forjbot_site.settings", "FORJBOT_HOME": str(tmp_path)}
    environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # set for the browser tests, and an error to --deploy
    command = [sys.executable, "-m", "forjbot_site", "check", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "System check identified" in done.stdout + done.stderr
    assert not list(tmp_path.rglob("PG_VERSION"))
