import os
from pathlib import Path

import pytest

PUBLIC_DATA = Path(os.environ.get("FORJBOT_TEST_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))


def public_data(name):
    """A file or folder of the public data; skips the calling test where it is absent."""
    path = PUBLIC_DATA / name
    if not path.exists():
        pytest.skip(f"public data not found at {path}; set FORJBOT_TEST_DATA", allow_module_level=True)
    return path


# Text that is easy to find, and that throws a script error in any page that treats it as markup.
MARKER = "<img src=x onerror=zebrafish()>"
