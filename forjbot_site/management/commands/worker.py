from typing import Any

from django.core.management import BaseCommand

from forjbot_site.processes import launch
from forjbot_site.processes.supervisor import Supervisor


class Command(BaseCommand):
    help = "Run only the workers: replies, background jobs and the scheduler."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        with Supervisor() as supervisor:
            supervisor.start(*launch.workers())
            launch.supervise(supervisor)
