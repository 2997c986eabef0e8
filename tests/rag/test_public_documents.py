import json

import pytest

from rag.readers.blocks import ReadError
from tests.rag.samples import passage_with, rows_of
from tests.support.data import public_data

FOLDER = public_data("documents")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
SCANS = ["dedoc/tz_scan_1page.pdf", "dedoc/example_ru.png"]


@pytest.fixture
def read_public(read):
    return lambda name: read(name, (FOLDER / name).read_bytes(), "ru")


def assert_holds_expected(parsed, name):
    assert parsed.passages
    for words in EXPECTED[name].get("must_include", []):
        assert any(words in passage.text for passage in parsed.passages)
    assert not name.endswith(".pdf") or all(passage.page for passage in parsed.passages)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in SCANS])
def test_an_ordinary_file_is_read_unless_encrypted(read_public, name):
    if "password" in EXPECTED[name]:
        with pytest.raises(ReadError, match="encrypted"):
            read_public(name)
    else:
        assert_holds_expected(read_public(name), name)


def test_a_real_scan_is_read(read_public, tesseract):
    assert_holds_expected(read_public(SCANS[0]), SCANS[0])


def test_figures_side_by_side_are_kept_apart_and_the_text_flows_around_them(read_public):
    parsed = read_public("docling/amt_handbook_sample.pdf")
    assert [figure.caption[:11] for figure in parsed.figures] == ["Figure 7-26", "Figure 7-27"]
    assert passage_with(parsed, "The wing type that is the most common ranges in size")


def test_marks_stay_under_headers_that_are_turned_on_their_side(read_public):
    rows = rows_of(read_public("docling/redp5110_sampled.pdf"))
    assert "User action: DUMP PLAN CACHE procedure | *JOBCTL: X | QIBM_DB_SQLADM: X" in rows
