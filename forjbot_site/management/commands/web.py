from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from forjbot_site.first_run import create_first_operator
from forjbot_site.processes import launch
from forjbot_site.processes.listener import add_address_arguments, address_of, listen
from forjbot_site.processes.supervisor import Child, Supervisor


class Command(BaseCommand):
    help = "Run only the web server: console, API, webhooks and MCP."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with listen(host, port) as listener, Supervisor() as supervisor:
            supervisor.start(Child("web", listener.fileno()))
            self.stdout.write(f"ForjBot is at {address_of(listener)}/admin/\n{create_first_operator() or ''}")
            self.stdout.flush()
            launch.supervise(supervisor)
