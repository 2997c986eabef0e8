"""`python -m tests.release.pin COMMIT` records what that commit offers, in `pinned/COMMIT.json`."""

import os
import sys
import tempfile
from pathlib import Path

from tests.release.checkout import HERE, extract, run_module


def pin(commit):
    with tempfile.TemporaryDirectory() as scratch:
        tree = extract(commit, Path(scratch))
        environment = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "LANG")}
        environment |= {"FORJBOT_HOME": str(tree / "home"), "FORJBOT_EMBEDDER": "none"}
        surface = run_module(tree, "tests.release.surface", environment=environment)
    (HERE / "pinned" / f"{commit}.json").write_text(surface)


if __name__ == "__main__":
    pin(*sys.argv[1:])
