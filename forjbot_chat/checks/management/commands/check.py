from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import CommandError, CommandParser
from django.core.management.commands import check

from forjbot_chat.checks.cases import Case, read_cases
from forjbot_chat.checks.judging import Result, try_case
from forjbot_chat.checks.records import MAX_FILE_BYTES
from forjbot_chat.checks.running import reason_to_stop
from forjbot_core.inference.embedding import EmbedderUnavailable, embedder_configured, wait_for_embedder
from forjbot_core.models import BotConfig

_DJANGOS_OPTIONS = ("deploy", "tags", "list_tags", "databases")


class Command(check.Command):
    help = (
        "`check SLUG [FILE]` asks a bot its saved questions, or those in a JSONL, JSON or CSV file, and exits with 1 "
        "unless all pass. With no slug, or with one of the options below, it is Django's check of the installation."
    )
    needs_database = False  # Django's check needs none
    start_database: Callable[[], None] = staticmethod(lambda: None)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        usage = "%(prog)s SLUG [FILE]\n       %(prog)s [options] [app_label ...]"
        return super().create_parser(prog_name, subcommand, usage=usage, **kwargs)

    def handle(self, *names: Any, **options: Any) -> None:
        if not names or any(options[name] for name in _DJANGOS_OPTIONS):
            super().handle(*names, **options)
            return
        self.start_database()
        slug, *files = names
        if bot := BotConfig.objects.filter(slug=slug).first():
            self.ask_all(bot, _cases(bot, files))
        elif slug in apps.app_configs:
            super().handle(*names, **options)
        else:
            raise CommandError(f"There is no bot {slug!r}.")

    def ask_all(self, bot: BotConfig, cases: list[Case]) -> None:
        try:
            if embedder_configured():
                wait_for_embedder(report=self.stderr.write)
        except EmbedderUnavailable as error:
            self.stderr.write(f"Searching by words only: {error}")
        results: list[Result] = []
        for case in cases:
            if reason := reason_to_stop(bot, [result.model_error for result in results]):
                self.stdout.write(reason)
                break
            results.append(try_case(bot, case))
            self.stdout.write(_report(results[-1]))
            self.stdout.flush()
        judged = [result for result in results if not result.model_error]
        for reason in dict.fromkeys(reason for result in judged for reason in result.outcome.degraded):
            self.stdout.write(f"note: {reason}")
        passed, unjudged = sum(result.passed for result in judged), len(cases) - len(judged)
        summary = f"{passed} passed, {len(judged) - passed} failed"
        summary += f", {unjudged} not judged because the model did not answer." if unjudged else "."
        self.stdout.write(summary)
        if passed < len(cases):
            raise SystemExit(1)


def _cases(bot: BotConfig, files: list[str]) -> list[Case]:
    if len(files) > 1:
        raise CommandError("Give at most one file: forjbot check SLUG [FILE]")
    if files:
        try:
            with Path(files[0]).open("rb") as file:
                return read_cases(file.read(MAX_FILE_BYTES + 1), files[0])
        except OSError as error:
            raise CommandError(f"Cannot read {files[0]}: {error.strerror}.") from None
    if cases := [saved.as_case() for saved in bot.checks.order_by("pk")]:
        return cases
    raise CommandError(f"{bot.slug} has no saved checks. Add some in the console, or name a file.")


def _report(result: Result) -> str:
    case = result.case
    title = _one_line(f"{case.id}: {case.turns[-1]}" if case.id else case.turns[-1])
    if result.model_error:
        return f"ERROR {title}\n      {result.model_error}"
    found = {"missing": result.missing, "forbidden": result.forbidden, "only in the source": result.only_in_sources}
    details = [f"{label}: {_one_line(' | '.join(phrases))}" for label, phrases in found.items() if phrases]
    if result.passed:
        return "\n      ".join([f"ok    {title}", *details])
    details.append(f"reply: {_one_line(result.outcome.reply)}")
    if documents := dict.fromkeys(source["document"] for source in result.outcome.sources):
        details.append(f"{'cites' if case.answerable else 'should cite nothing, but cites'}: {', '.join(documents)}")
    return "\n      ".join([f"FAIL  {title} ({result.verdict})", *details])


def _one_line(text: str) -> str:
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= 300 else f"{line[:299]}…"
