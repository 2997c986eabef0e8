from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from forjbot_site.bootstrap import start_database
from forjbot_site.ops.backup import restore_backup


class Command(BaseCommand):
    help = "Fill an empty installation from an archive of `forjbot backup`."
    needs_database = False  # it must not be migrated first

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("archive", type=Path)

    def handle(self, *args: Any, archive: Path, **options: Any) -> None:
        start_database()
        restore_backup(archive)
        self.stdout.write("Restored. Start it with `forjbot serve`.")
