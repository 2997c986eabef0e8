"""The parser process: a JSON request a line on stdin; progress, then a result or an error, on stdout."""

import json
import os
import select
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, TextIO

from rag.readers.blocks import ReadError, Reading
from rag.readers.limits import IDLE_SECONDS
from rag.readers.parse import parse


def forbid_network(event: str, _arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise PermissionError("Parsing never uses the network.")


def _die_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)  # this process leads its own group, which Tesseract is in


def _answer(request: dict[str, str], replies: TextIO) -> None:
    def send(**message: object) -> None:
        replies.write(json.dumps(message, default=vars) + "\n")
        replies.flush()

    reading = Reading(Path(request["path"]), request["name"], Path(request["folder"]), request["language"])
    reading.progress = lambda done, total: send(progress=[done, total])
    try:
        send(parsed=parse(reading))
    except ReadError as error:
        send(refused=str(error), cause=error.__cause__ and repr(error.__cause__)[:300])
    except Exception as error:
        send(crashed=f"{type(error).__name__}: {error}")


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    sys.addaudithook(forbid_network)
    threading.Thread(target=_die_with_parent, args=[os.getppid()], daemon=True).start()
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        _answer(json.loads(line), replies)


if __name__ == "__main__":
    main()
