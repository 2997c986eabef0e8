"""What the benchmarks share: a throw-away installation, timing and tables."""

import atexit
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from forjbot_site.bootstrap import start_django

SMALL_EMBEDDER = "ibm-granite/granite-embedding-97m-multilingual-r2"


def start_installation(embedder: str = SMALL_EMBEDDER, home: Path | None = None) -> Path:
    """Start Django on an embedded database of its own. Import models after this. A `home` that is named is kept."""
    if home is None:
        home = Path(tempfile.mkdtemp(prefix="forjbot-benchmark-"))
        atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(FORJBOT_HOME=str(home), FORJBOT_EMBEDDER=embedder)
    start_django()
    return home


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def percentile(values: Sequence[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1] if len(values) > 1 else values[0]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
