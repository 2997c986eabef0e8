from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import makemessages

from forjbot_core.stored_messages import CONTEXT
from forjbot_site.console.message_templates import message_templates

CATALOGUES = Path("forjbot_site/locale")


class Command(makemessages.Command):
    help = "Extract the console's strings from every package into one catalogue a language. Run it in a checkout."

    # A guessed translation is worse than an empty one, which is noticed.
    msgmerge_options = ["-q", "--backup=none", "--update", "--no-fuzzy-matching"]

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(no_location=True, no_wrap=True, no_obsolete=True)

    def handle(self, *args: Any, **options: Any) -> None:
        if not CATALOGUES.is_dir():
            raise CommandError(f"There is no {CATALOGUES} here. Run this at the top of a checkout.")
        calls = CATALOGUES.with_name("templates_of_messages.py")  # xgettext reads only source files
        calls.write_text("".join(f"pgettext({CONTEXT!r}, {text!r})\n" for text in message_templates(Path())), "utf-8")
        try:
            super().handle(*args, **options)
        finally:
            calls.unlink()

    def find_files(self, root: str) -> list[Any]:
        self.default_locale_path = str(CATALOGUES.resolve())
        self.ignore_patterns += ["tests", "benchmarks", "docs", "examples", "dist"]
        return super().find_files(root)
