"""`knowledge-mcp`: the MCP server on stdio. Django is loaded only after the handshake, in the background."""

import argparse
import io
import logging.config
import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING, NoReturn

from forjbot_site.logs import logging_config
from knowledge.mcp_server import build_server
from knowledge.standalone import Standalone

if TYPE_CHECKING:
    from knowledge.connected import Connected

DESCRIPTION = (
    "Serves a project's .knowledge/ to a coding agent, over MCP on stdio. "
    "The project is found from the working directory, or named by KNOWLEDGE_MCP_PROJECT."
)
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# Clients kill a server that is slow to exit. A shell then sees its pipe close, and leaves the database in our stead.
UNDERTAKER = 'read -r _; exec "$0" -c "$1"'
LEAVE_DATABASE = """
from forjbot_core.postgres import server, sharing
if server.postmaster():
    sharing.join()
    sharing.leave()
"""


class Process:
    def __init__(self) -> None:
        self.standalone = Standalone(self._start_database)
        self._undertaker: subprocess.Popen[bytes] | None = None

    def _start_database(self) -> "type[Connected]":
        from forjbot_core.postgres import sharing
        from forjbot_site.bootstrap import start_django

        if sharing.is_embedded() and sys.platform != "win32" and self._undertaker is None:
            self._undertaker = subprocess.Popen(
                ["/bin/sh", "-c", UNDERTAKER, sys.executable, LEAVE_DATABASE],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env={**os.environ, "PYTHONSAFEPATH": "1"},  # the working directory is someone's repository
            )
        start_django()
        from knowledge.connected import Connected

        return Connected

    def exit(self, status: int = 0) -> NoReturn:
        """Does not wait for threads, which may be loading a model or stuck on a dead service."""
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        os.dup2(sys.stderr.fileno(), 1)  # the SDK has stopped guarding stdout
        self.standalone.stop()
        if self._undertaker:
            from forjbot_core.postgres import sharing

            sharing.leave()
            self._undertaker.kill()
            self._undertaker.wait()
        os._exit(status)


def main() -> None:
    argparse.ArgumentParser(prog="knowledge-mcp", description=DESCRIPTION).parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # While the SDK serves, this stream leads to stderr. A library's print must not fail there, or linger.
        sys.stdout.reconfigure(errors="backslashreplace", write_through=True, line_buffering=True)
    logging.config.dictConfig(logging_config())
    process = Process()
    server = build_server(process.standalone.open)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: process.exit())
    process.standalone.start()
    try:
        server.run()
    except Exception:
        logging.getLogger(__name__).exception("The MCP server failed")
        process.exit(1)
    process.exit()
