import argparse
import tomllib

from django.core.management import BaseCommand, get_commands, load_command_class

from tests.release.checkout import ROOT
from tests.release.surface.sources import PACKAGES

_DOCUMENTED_FROM_DJANGO = {"changepassword", "makemigrations"}


def commands():
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    found = {script: set() for script in scripts}
    common = set(BaseCommand().create_parser("forjbot", "")._option_string_actions)
    for name, app in get_commands().items():
        # Our `makemessages` is Django's, and its flags are Django's to change.
        if name in _DOCUMENTED_FROM_DJANGO or name == "makemessages":
            found[f"forjbot {name}"] = set()
        elif app.partition(".")[0] in PACKAGES:
            found |= parser_words(
                f"forjbot {name}", load_command_class(app, name).create_parser("forjbot", name), common
            )
    return found


def parser_words(command, parser, common):
    words = set()
    found = {command: words}
    places = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                found |= parser_words(f"{command} {name}", inner, common)
            continue
        for name in set(action.option_strings or [f"argument{places.index(action) + 1}"]) - common:
            words.add(name if action.nargs == 0 else f"{name}:value")
            words |= {f"{name}:many"} if action.nargs in ("+", "*") else set()
            words |= {f"{name}={choice}" for choice in action.choices or []}
            words |= {f"!{name}"} if action.required else set()
    return found
