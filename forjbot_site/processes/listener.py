"""The listening socket. The supervisor holds it, so that callers wait, and are not refused, while `web` restarts."""

import os
import socket
from argparse import ArgumentParser

from forjbot_core.errors import SetupError

_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: %(default)s)")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not os.environ.get("FORJBOT_PUBLIC_URL"):
        os.environ.setdefault("FORJBOT_ALLOWED_HOSTS", "*" if host in _EVERY_ADDRESS else _in_url(host))
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{'localhost' if host in _EVERY_ADDRESS else _in_url(host)}:{port}"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
