"""A supervised process: `python -m forjbot_site.processes.child ROLE [SOCKET_FD]`."""

import os
import signal
import sys
import threading
from importlib import import_module

from forjbot_site.bootstrap import load_django

# Imported by name, so that each process loads only what its role needs.
_MODEL_SERVERS = {
    "embedder": "forjbot_core.inference.embedder_server",
    "local-llm": "forjbot_core.inference.local_llm",
}


def _die_with_supervisor() -> None:
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)  # returns only when the supervisor's end closes
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


def main(role: str, socket_fd: str = "") -> None:
    _die_with_supervisor()
    if role in _MODEL_SERVERS:
        sys.exit(import_module(_MODEL_SERVERS[role]).main([]))
    os.environ["FORJBOT_EMBEDDER_SHARED"] = "1"
    if role == "web":
        load_django()
        import_module("forjbot_site.processes.web").serve_on(int(socket_fd))
    else:
        os.environ["Q_CLUSTER_NAME"] = role
        load_django()
        import_module("forjbot_site.processes.cluster").run_cluster(role)


if __name__ == "__main__":
    main(*sys.argv[1:])
