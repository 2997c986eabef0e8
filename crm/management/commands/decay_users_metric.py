from typing import Any

from django.core.management.base import BaseCommand

from crm.tasks import decay_users_metric


class Command(BaseCommand):
    help = "Lower the loyalty of people who have been silent past their bot's grace days. Safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Loyalty scores lowered: {decay_users_metric()}.")
