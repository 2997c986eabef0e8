"""What each release offered is still offered."""

import json

import pytest

from tests.release.checkout import HERE
from tests.release.surface.comparison import breaks
from tests.release.surface.sections import SECTIONS, read_again

RELEASES = {path.stem: json.loads(path.read_text()) for path in sorted(HERE.glob("pinned/*.json"))}


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("release", RELEASES)
def test_nothing_is_gone_or_newly_required(release, section, db):
    pinned = RELEASES[release][section]
    assert pinned
    assert breaks(pinned, read_again(section, pinned)) == []
