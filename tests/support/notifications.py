import json

from forjbot_chat.channels.webhook.signing import verify
from tests.support.model_server import LoopbackServer


class Receiver(LoopbackServer):
    """An operator's webhook. It answers with `statuses` in turn, then 200, and keeps what it accepted."""

    def __init__(self):
        super().__init__()
        self.secret = ""
        self.statuses = []
        self.ids = []
        self.events = []

    def handle(self, http, raw):
        self.ids.append(verify(self.secret, http.headers, raw))
        status = self.statuses.pop(0) if self.statuses else 200
        if status == 200:
            self.events.append(json.loads(raw))
        http.reply(status, {})
