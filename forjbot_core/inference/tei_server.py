"""TEI's HTTP interface (/embed, /info, /health) over a local model that may not be loaded yet."""

import hmac
import json
import socket
import socketserver
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from forjbot_core.inference.embedder_types import (
    MAX_TOKENS,
    Embedder,
    EmbedderLoading,
    EmbedderUnavailable,
)

MAX_INPUTS = 32
MAX_BODY_BYTES = 2_000_000


class _BadRequest(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class TeiServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, host: str, port: int, key: str) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self.key = key
        # The model, or why there is none yet.
        self.state: Embedder | EmbedderUnavailable = EmbedderLoading("The embedding model is still loading")
        reachable = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    server: TeiServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # headers and body leave in one packet
    timeout = 120

    def handle(self) -> None:
        with suppress(ConnectionError):  # the caller gave up waiting
            super().handle()

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def do_POST(self) -> None:
        try:
            status, payload = 200, self._route(self._body())
        except _BadRequest as error:
            status, payload = error.status, {"error": str(error), "error_type": "validation"}
        except EmbedderUnavailable as error:
            kind = "loading" if isinstance(error, EmbedderLoading) else "not_loaded"
            status, payload = 503, {"error": str(error), "error_type": kind}
        data = json.dumps(payload).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            self.close_connection = True
            raise _BadRequest(411, "Content-Length is required")
        if int(length) > MAX_BODY_BYTES:
            self.close_connection = True
            raise _BadRequest(413, f"the request is larger than {MAX_BODY_BYTES} bytes")
        return self.rfile.read(int(length))

    def _route(self, body: bytes) -> Any:
        route = f"{self.command} {self.path.partition('?')[0]}"
        if route not in {"GET /health", "GET /info", "POST /embed"}:
            raise _BadRequest(404, "the routes are POST /embed, GET /info and GET /health")
        offered, expected = self.headers.get("Authorization", ""), f"Bearer {self.server.key}"
        if self.server.key and route != "GET /health" and not hmac.compare_digest(offered.encode(), expected.encode()):
            raise _BadRequest(401, "the key is missing or wrong")
        model = self.server.state
        if isinstance(model, EmbedderUnavailable):
            raise type(model)(str(model))  # a new one: raising the same object would grow its traceback for ever
        if route == "POST /embed":
            texts, query = _parse_embed(body)
            return model.embed(texts, query=query).tolist()
        if route == "GET /info":
            return {"model_id": model.model_id, "max_client_batch_size": MAX_INPUTS, "max_input_length": MAX_TOKENS}
        return {"status": "ok"}

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""


def _parse_embed(body: bytes) -> tuple[list[str], bool]:
    try:
        request = json.loads(body)
        inputs = request["inputs"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _BadRequest(400, "the body must be a JSON object with `inputs`") from None
    texts = [inputs] if isinstance(inputs, str) else inputs
    if not texts or not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise _BadRequest(422, "`inputs` must be a string or a list of strings")
    if len(texts) > MAX_INPUTS:
        raise _BadRequest(422, f"batch size {len(texts)} > maximum allowed batch size {MAX_INPUTS}")
    return texts, request.get("prompt_name") == "query"
