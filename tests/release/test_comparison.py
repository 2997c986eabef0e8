"""The check of the surface passes additions, and fails whatever would stop an old caller."""

import argparse

import pytest
from pydantic import BaseModel, create_model

from tests.release.surface.commands import parser_words
from tests.release.surface.comparison import breaks
from tests.release.surface.python_names import describe, parameter_words
from tests.release.surface.schemas import accepted, returned


class Filter(BaseModel):
    thread: str


def compare(before, after):
    return breaks({"it": " ".join(before)}, {"it": after})


def schema(**fields):
    return create_model("Body", **fields).model_json_schema()


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (lambda bot, limit=5, thread=None, *, exact=False: None, []),
        (lambda bot=None, limit=5: None, []),
        (lambda bot: None, ["it lost limit", "it lost limit@2"]),
        (lambda bot, *, limit=5: None, ["it lost limit@2"]),
        (lambda bot, thread=None, limit=5: None, ["it lost limit@2"]),
        (lambda bot, limit: None, ["it now requires limit"]),
        (lambda bot, limit=5, *, thread: None, ["it now requires thread"]),
    ],
)
def test_parameters(later, expected):
    assert compare(parameter_words(lambda bot, limit=5: None), parameter_words(later)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"text": (str, ...), "thread": (str, "")}, []),
        ({"text": (str | None, None)}, []),
        ({"text": (str, ...), "filter": (Filter | None, None)}, []),
        ({}, ["it lost body.text:string"]),
        ({"text": (int, ...)}, ["it lost body.text:string"]),
        ({"text": (str, ...), "thread": (str, ...)}, ["it now requires body.thread"]),
    ],
)
def test_request_fields(fields, expected):
    assert compare(accepted(schema(text=(str, ...)), "body"), accepted(schema(**fields), "body")) == expected


def test_a_reply_may_gain_a_field_but_not_lose_one():
    one, two = (returned(schema(**dict.fromkeys(names, (list[Filter], ...))), "reply") for names in ("a", "ab"))
    assert compare(one, two) == []
    assert "it lost reply.b[].thread:string" in compare(two, one)


def test_flags():
    def words(**options):
        parser = argparse.ArgumentParser()
        parser.add_argument("--language", **options)
        return parser_words("it", parser, common=set())["it"]

    before = words(choices=["en", "ru"])
    assert compare(before, words(choices=["en", "ru", "pt"])) == []
    assert compare(before, words(choices=["en"])) == ["it lost --language=ru"]
    assert compare(before, words(choices=["en", "ru"], required=True)) == ["it now requires --language"]


def test_a_path_that_no_longer_imports_is_gone():
    pinned = {"rag.tasks.sweep": "", "rag.tasks.absent": "", "rag.absent.sweep": ""}
    assert breaks(pinned, describe(pinned)) == ["rag.tasks.absent is gone", "rag.absent.sweep is gone"]
