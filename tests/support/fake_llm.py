"""A scripted OpenAI-compatible server.

Queued replies (`say`, `fail`, `send`) go first, then `responder(body)`, then `default`. A responder returns text,
`reply(...)`, `failure(...)`, a dict or list (sent as JSON text), or None for the default.
"""

import json
import uuid
from collections import deque
from dataclasses import dataclass, field

from tests.support.model_server import LoopbackServer


@dataclass
class Scripted:
    message: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    status: int = 200
    raw: object = None
    headers: dict = field(default_factory=dict)


def reply(text="", tool_calls=(), finish_reason=None, **fields):
    message = {"role": "assistant", "content": json.dumps(text) if isinstance(text, dict | list) else text, **fields}
    if tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex[:8]}",
                "type": "function",
                "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
            }
            for name, args in tool_calls
        ]
    return Scripted(message, finish_reason or ("tool_calls" if tool_calls else "stop"))


def failure(status=500, message="scripted failure", retry_after=0):
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Scripted(status=status, raw={"error": {"message": message}}, headers=headers)


class FakeLLM(LoopbackServer):
    def __init__(self, port=0):
        super().__init__(port)
        self.url = f"{self.address}/v1"
        self.requests = []
        self.headers = []
        self.uploads = []
        self.responder = None
        self.default = "OK"
        self.transcript = "transcribed speech"
        self.usage = {"prompt_tokens": 10, "completion_tokens": 5}
        self.delay = 0.0
        self.piece_length = 5
        self._queue = deque()

    def say(self, text="", tool_calls=(), **options):
        self._queue.append(reply(text, tool_calls, **options))

    def fail(self, status=500, message="scripted failure", *, times=None, retry_after=0):
        """Fails one whole call: by default as many times as the client tries that status."""
        times = times or (3 if status in {408, 409, 429} or status >= 500 else 1)
        self._queue.extend([failure(status, message, retry_after)] * times)

    def send(self, raw, status=200, headers=None):
        """Queues a body as it is: bytes, or anything that JSON can hold."""
        self._queue.append(Scripted(status=status, raw=raw, headers=headers or {}))

    def handle(self, http, raw):
        self.headers.append(dict(http.headers))
        if http.path.endswith("/audio/transcriptions"):
            self.uploads.append(raw)
            failing = self._queue and self._queue[0].raw is not None
            body, scripted = {}, self._queue.popleft() if failing else Scripted(raw={"text": self.transcript})
        else:
            body = json.loads(raw)
            self.requests.append(body)
            scripted = self._next(body)
        self.stopped.wait(self.delay)
        if scripted.raw is not None:
            http.reply(scripted.status, scripted.raw, scripted.headers)
        elif body.get("stream"):
            http.reply(200, self._events(scripted), {"Content-Type": "text/event-stream"})
        else:
            choice = {"index": 0, "message": scripted.message, "finish_reason": scripted.finish_reason}
            http.reply(200, {"object": "chat.completion", "choices": [choice], "usage": self.usage})

    def _next(self, body):
        try:
            return self._queue.popleft()
        except IndexError:
            answer = self.responder(body) if self.responder else None
        return answer if isinstance(answer, Scripted) else reply(self.default if answer is None else answer)

    def _pieces(self, text):
        return [text[start : start + self.piece_length] for start in range(0, len(text), self.piece_length)]

    def _fragments(self, detail):
        """As OpenRouter streams a block of reasoning: its text in pieces, and then its signature."""
        if "text" not in detail:
            return [detail]
        common = {key: value for key, value in detail.items() if key not in {"text", "signature"}}
        pieces = [{**common, "text": piece} for piece in self._pieces(detail["text"])]
        return [*pieces, {**common, "signature": detail["signature"]}]

    def _events(self, scripted):
        deltas = [{"role": "assistant"}]
        for name in ("reasoning", "reasoning_content", "content"):
            deltas += [{name: piece} for piece in self._pieces(scripted.message.get(name) or "")]
        for detail in scripted.message.get("reasoning_details", []):
            deltas += [{"reasoning_details": [fragment]} for fragment in self._fragments(detail)]
        for index, call in enumerate(scripted.message.get("tool_calls", [])):
            function = call["function"]
            deltas.append({"tool_calls": [{**call, "index": index, "function": {"name": function["name"]}}]})
            for piece in self._pieces(function["arguments"]):
                deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
        chunks.append({"choices": [{"delta": {}, "finish_reason": scripted.finish_reason}]})
        chunks.append({"choices": [], "usage": self.usage})
        return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"]).encode()
