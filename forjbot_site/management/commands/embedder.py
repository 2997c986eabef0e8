import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from forjbot_core.inference import embedder_server


class Command(BaseCommand):
    help = "Run only the embedder. Other processes name its address in FORJBOT_EMBEDDER."
    needs_database = False
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8080, help="port to listen on (default: %(default)s)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        sys.exit(embedder_server.main(["--host", host, "--port", str(port)]))
