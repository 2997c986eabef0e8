from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from forjbot_site.ops.backup import make_backup


class Command(BaseCommand):
    help = "Write the database, uploads and secret key to one archive. ForjBot may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("archive", type=Path, help="the file to create, such as forjbot.tar")

    def handle(self, *args: Any, archive: Path, **options: Any) -> None:
        for name in make_backup(archive):
            self.stderr.write(f"The upload {name} is missing from the storage, and so from the backup.")
        self.stdout.write(f"Wrote {archive}. It holds the secret key: keep it private.")
