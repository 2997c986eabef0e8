from datetime import date

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from knowledge.files.record import Draft, FormatError, Record, derive_id, make_draft, parse, render

DAY = date(2026, 3, 12)
PLAIN = "---\nid: dec-1\ntype: decision\ntitle: Выбор базы\ncreated_at: 2026-03-12\n---\nLine one.\n\nLine two.\n"


@given(st.text(max_size=80), st.text(max_size=200))
@example('Auth: "JWT" #2', "before\n---\nafter")
@example("no", "---\nid: other\n---")
@example("1.10", "    indented code")
@example("---", "x")
def test_whatever_is_accepted_reads_back_the_same(title, body):
    try:
        draft = make_draft("decision", title, body)
    except FormatError:
        return
    record = Record(draft.type, draft.title, draft.body, derive_id(draft, DAY), DAY, "x.md")
    data = render(record)

    assert parse(data, "x.md") == record
    frontmatter = yaml.safe_load(data.decode().split("\n---\n")[0])
    assert frontmatter == {"id": record.id, "type": "decision", "title": draft.title, "created_at": DAY}


@given(st.binary(max_size=60), st.integers(0, len(PLAIN)))
def test_damaged_bytes_give_a_record_or_a_named_cause(noise, at):
    data = PLAIN.encode()
    try:
        assert parse(data[:at] + noise + data[at:], "x.md").id
    except FormatError as error:
        assert str(error)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.encode("utf-16"),
        PLAIN.replace(": ", ":\xa0").replace("Line two", "\x1b[32mLine two\x1b[0m").encode(),
        ("\n" + PLAIN.replace("---\n", "--- \n") + "\n\n").encode(),
        PLAIN.replace("2026-03-12", "'2026-03-12T09:30:00Z'").replace("decision", "Decision").encode(),
    ],
)
def test_the_ways_editors_save_a_file_make_no_difference(data):
    assert parse(data, "x.md") == parse(PLAIN.encode(), "x.md")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Выбор базы", "Auth: JWT", "broken YAML at line 4"),
        ("Выбор базы", "[a, b]", "`title` must be text"),
        ("id: dec-1\n", "", "no `id`"),
        ("type: decision", "type: idea", "unknown type 'idea'"),
        ("2026-03-12", "03/12/2026", "YYYY-MM-DD"),
        ("Line one.", "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main", "conflict markers"),
        ("---\nid", "id", "frontmatter"),
    ],
)
def test_a_broken_file_says_what_is_wrong(old, new, cause):
    with pytest.raises(FormatError, match=cause):
        parse(PLAIN.replace(old, new).encode(), "x.md")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Why.\n\nSupersedes: dec-1", ("dec-1",)),
        ("**Supersedes:** `dec-1`, dec-2 and dec-3.", ("dec-1", "dec-2", "dec-3")),
        ("- supersedes: [the old one](../decisions/dec-1.md)", ("dec-1",)),
        ("Заменяет: dec-1 (устарело в 2025)", ("dec-1",)),
        ("```\nSupersedes: dec-1\n```", ()),
        ("This supersedes: nothing here", ()),
    ],
)
def test_supersedes_lines(body, expected):
    assert Draft("decision", "Title", body).supersedes == expected
