"""Prints the surface of the tree that it runs in."""

import json

from forjbot_site.bootstrap import start_django

start_django()

from tests.release.surface.sections import SECTIONS  # noqa: E402

surface = {
    section: {item: " ".join(sorted(words)) for item, words in read().items()} for section, read in SECTIONS.items()
}
print(json.dumps(surface, indent=1, sort_keys=True))
