import os
from typing import Any

from django.core.management import BaseCommand, CommandError

from forjbot_site.ops.doctor import examine


class Command(BaseCommand):
    help = "Check the installation, and name what is wrong and its cure. Sends each chat model one tiny request."
    needs_database = False  # a database that is down is one of its findings
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["FORJBOT_EMBEDDER_SHARED"] = "1"  # ask the running embedder; do not load a model of our own
        failures = 0
        for check in examine():
            self.stdout.write(f"{check.state:<7} {check.part}: {check.found}")
            if check.cure:
                self.stdout.write(f"        -> {check.cure}")
            failures += check.state == "failed"
        if failures:
            raise CommandError(f"{failures} of the checks failed.")
