"""The embedder process: holds the one copy of the model for a home, or for other machines."""

import argparse
import itertools
import logging
import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from forjbot_core.home import private_folder
from forjbot_core.inference.announce import FOLDER, Announcement, announced, note_loading
from forjbot_core.inference.embedder_types import EmbedderLoading, EmbedderUnavailable
from forjbot_core.inference.embedding import EMBEDDER_PROCESS, embedder_is_local, embedder_key, embedder_setting
from forjbot_core.inference.local_embedder import LocalEmbedder
from forjbot_core.inference.model_files import canonical_setting
from forjbot_core.inference.tei_server import TeiServer

log = logging.getLogger("forjbot_core.inference.embedder_server")

RETRY_SECONDS = (2, 5, 15, 30, 60)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Serve the model that FORJBOT_EMBEDDER names, as TEI would.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0, help="by default a free one, known only to this home")
    options = parser.parse_args(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("forjbot_core.inference").setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if not embedder_is_local():
        log.error("There is no model to serve: FORJBOT_EMBEDDER must be a model's name or folder, not a URL or `none`")
        return 2
    try:
        # Without a port of its own it is private: only those who can read the home learn the key.
        server = TeiServer(options.host, options.port, embedder_key() or ("" if options.port else secrets.token_hex()))
    except (OSError, OverflowError) as error:
        log.error("The embedder cannot listen on %s:%s: %s", options.host, options.port, error)
        return 2
    if not server.key and options.host not in {"127.0.0.1", "::1", "localhost"}:
        log.warning("Anyone who can reach this port can use the embedder: set FORJBOT_EMBEDDER_KEY")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        _serve(server, canonical_setting(embedder_setting()), private=not options.port)
    os._exit(0)  # a normal exit would wait for a download's threads, or abort in one that is inside the model


def _serve(server: TeiServer, setting: str, private: bool) -> None:
    lock = FileLock(private_folder(FOLDER) / f"{EMBEDDER_PROCESS}.lock")
    with suppress(Timeout):
        lock.acquire(blocking=False)
    if private and not lock.is_locked:
        log.info("Another embedder process serves this home; this one takes over when it ends")
        lock.acquire(poll_interval=0.5)
    serves_home = lock.is_locked

    def note(progress: str | None) -> None:
        if serves_home:
            note_loading(EMBEDDER_PROCESS, progress)

    note(str(server.state))
    with ExitStack() as stack:
        if serves_home:
            stack.callback(lock.release)
            stack.enter_context(announced(EMBEDDER_PROCESS, Announcement(server.url, setting, server.key)))
        threading.Thread(target=load_until_ready, args=(server, setting, note), daemon=True).start()
        server.serve_forever()


def load_until_ready(server: TeiServer, setting: str, note: Callable[[str | None], None]) -> None:
    def report(progress: str) -> None:
        server.state = EmbedderLoading(progress)
        note(progress)
        log.info("%s", progress)

    for pause in itertools.chain(RETRY_SECONDS, itertools.repeat(RETRY_SECONDS[-1])):
        try:
            server.state = embedder = LocalEmbedder(setting, report)
        except (EmbedderUnavailable, OSError) as error:
            server.state = EmbedderUnavailable(str(error))
            note(None)
            log.warning("%s. Trying again in %s s", str(error).rstrip("."), pause)
            time.sleep(pause)
        else:
            note(None)
            log.info("The embedder is ready at %s (%s)", server.url, embedder.engine_name)
            return


if __name__ == "__main__":
    sys.exit(main())
