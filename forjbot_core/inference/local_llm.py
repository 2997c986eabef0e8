"""Serves the GGUF file that FORJBOT_LLM_GGUF names, on loopback, as its home's default chat model."""

import argparse
import os
import secrets
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from forjbot_core.inference.announce import Announcement, announced
from forjbot_core.inference.chat import LOCAL_MODEL, ChatError, context_tokens
from forjbot_core.inference.hardware import usable_cores


def gguf_path() -> Path:
    """Raises ChatError unless the setting names a GGUF file."""
    setting = os.environ.get("FORJBOT_LLM_GGUF", "").strip()
    if not setting:
        raise ChatError("Set FORJBOT_LLM_GGUF to the path of a GGUF file")
    path = Path(setting).expanduser().resolve()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ChatError(f"FORJBOT_LLM_GGUF names {path}, which cannot be read: {error.strerror}") from None
    if magic != b"GGUF":
        raise ChatError(f"FORJBOT_LLM_GGUF names {path}, which is not a GGUF file")
    return path


def _start(path: Path, port: int, key: str) -> Any:
    try:
        import xllamacpp
    except ImportError:
        raise ChatError("A local chat model needs the extra `local-llm`: pip install -e '.[local-llm]'") from None

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.port = port
    params.api_keys = [key] if key else []
    params.ui = False
    params.verbosity = 1
    params.n_ctx = context_tokens()
    params.n_parallel = 1
    params.cache_ram_mib = 512  # for earlier prompts; llama.cpp's own limit is 8 GB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = usable_cores()
    params.use_jinja = True
    # At a few tokens a second, thinking would take minutes.
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ChatError(f"llama.cpp could not serve {path}: {error}") from None


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="by default a free one, known only to this home")
    port = parser.parse_args(argv).port
    key = "" if port else secrets.token_hex()
    try:
        path = gguf_path()
        server = _start(path, port, key)
    except ChatError as error:
        print(error, file=sys.stderr)
        return 2
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    url = f"{server.listening_address}/v1"
    with suppress(KeyboardInterrupt), announced(LOCAL_MODEL, Announcement(url, path.stem, key)):
        print(f"The chat model {path.name} is ready at {url}", file=sys.stderr, flush=True)
        while True:
            time.sleep(3600)
    os._exit(0)  # stopping llama.cpp in order would wait for the reply in progress


if __name__ == "__main__":
    sys.exit(main())
