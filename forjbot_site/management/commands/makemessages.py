from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import makemessages

CATALOGUES = Path("forjbot_site/locale")


class Command(makemessages.Command):
    help = "Extract the console's strings from every package into one catalogue a language. Run it in a checkout."

    # A guessed translation is worse than an empty one, which is noticed.
    msgmerge_options = ["-q", "--backup=none", "--update", "--no-fuzzy-matching"]

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(no_location=True, no_wrap=True, no_obsolete=True)

    def find_files(self, root: str) -> list[Any]:
        if not CATALOGUES.is_dir():
            raise CommandError(f"There is no {CATALOGUES} here. Run this at the top of a checkout.")
        self.default_locale_path = str(CATALOGUES.resolve())
        self.ignore_patterns += ["tests", "benchmarks", "docs", "examples", "dist"]
        return super().find_files(root)
