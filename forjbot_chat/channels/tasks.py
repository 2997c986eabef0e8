from forjbot_chat.channels.inbox import expire_receipts
from forjbot_chat.channels.models import TelegramConnection
from forjbot_chat.channels.telegram.connect import check, claim_webhooks_to_check
from forjbot_core.jobs import enqueue


def sweep() -> None:
    expire_receipts()
    for connection_id in claim_webhooks_to_check():
        enqueue(check_telegram, connection_id)


def check_telegram(connection_id: int) -> None:
    for connection in TelegramConnection.objects.filter(pk=connection_id, mode=TelegramConnection.Mode.WEBHOOK):
        check(connection)
