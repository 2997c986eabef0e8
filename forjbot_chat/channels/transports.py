from forjbot_chat.channels.telegram.send import TelegramTransport
from forjbot_chat.channels.transport import Transport
from forjbot_chat.channels.webhook.send import WebhookTransport
from forjbot_core.models import Channel

TRANSPORTS: dict[str, Transport] = {Channel.TELEGRAM: TelegramTransport(), Channel.WEBHOOK: WebhookTransport()}
