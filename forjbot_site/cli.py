"""The `forjbot` command: Django's management commands, on a database that is started for them."""

import sys
from importlib.metadata import version
from typing import Any

from django.core.management import BaseCommand, ManagementUtility

from forjbot_core.errors import InputError, SetupError
from forjbot_site.bootstrap import load_django, start_django

_WITHOUT_DATABASE = {"compilemessages", "diffsettings", "findstatic", "makemessages"}


class Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        command: Any = super().fetch_command(subcommand)
        # A command that sets `needs_database = False` calls this itself, if and when it has to.
        command.start_database = start_django
        wants_help = self.argv[1] == "help" or {"-h", "--help"} & set(self.argv)
        if getattr(command, "needs_database", subcommand not in _WITHOUT_DATABASE) and not wants_help:
            start_django()
        return command


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(version("forjbot"))
        return
    try:
        load_django()
        Utility(["forjbot", *sys.argv[1:]]).execute()
    except (InputError, SetupError) as error:
        sys.exit(f"forjbot: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
