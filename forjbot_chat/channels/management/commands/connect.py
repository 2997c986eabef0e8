from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from forjbot_chat.channels.telegram.connect import connect
from forjbot_chat.channels.webhook.connect import set_up
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig


class Command(BaseCommand):
    help = "Connect a bot to Telegram, or give it a signed webhook channel, as the console does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("channel", choices=["telegram", "webhook"])
        parser.add_argument("--token", default="", help="telegram: from @BotFather (default: the saved one)")
        parser.add_argument("--poll", action="store_true", help="telegram: long polling even with a public address")
        parser.add_argument("--callback-url", default="", help="webhook: where replies are posted")
        parser.add_argument("--new-secret", action="store_true", help="webhook: replace the secret")

    def handle(self, *args: Any, slug: str, channel: str, **options: Any) -> None:
        bot = BotConfig.objects.filter(slug=slug).first()
        if not bot:
            raise CommandError(f"There is no bot named {slug!r}.")
        try:
            if channel == "telegram":
                connection = connect(bot, options["token"], always_poll=options["poll"])
                self.stdout.write(f"{connection}: {connection.get_mode_display()}")
            else:
                _, secret = set_up(bot, options["callback_url"], renew_secret=options["new_secret"])
                self.stdout.write(f"secret: {secret}" if secret else "Saved. The secret is unchanged.")
        except InputError as error:
            raise CommandError(str(error)) from None
