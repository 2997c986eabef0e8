import json

import pytest

from forjbot_chat.checks.cases import MAX_CASES, Case, read_cases
from forjbot_chat.checks.records import MAX_FILE_BYTES
from forjbot_core.errors import InputError

RECORDS = [
    {"turns": ["Сколько стоит доставка, если в Казань?"], "must": ["Казань", "520"], "must_not": ["19,90"]},
    {"question": "Есть рассрочка?", "must": "без переплаты", "lang": "ru"},
]
CASES = [
    Case("", ("Сколько стоит доставка, если в Казань?",), ("Казань", "520"), ("19,90",)),
    Case("", ("Есть рассрочка?",), ("без переплаты",), ()),
]
SHEET = (
    "Проверки, март;;\r\n;;\r\nQUESTION; Must ;Must-not\r\n"
    'Сколько стоит доставка, если в Казань?;"Казань\n520";19,90\r\n;;\r\nЕсть рассрочка?;без переплаты;\r\n'
)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS)).encode()),
        ("a.txt", json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8-sig")),
        ("a.csv", SHEET.encode("cp1251")),
        ("a.txt", SHEET.replace(";", "\t").encode("utf-16")),
        (
            "a.csv",
            'Не должен содержать,Вопрос,Должен содержать\n"19,90","Сколько стоит доставка, если в Казань?",'
            "Казань | 520\n,Есть рассрочка?,без переплаты".encode(),
        ),
        (
            "a.csv",
            "question;must 1;must 2;must_not;note\nСколько стоит доставка, если в Казань?;Казань;520;19,90;x\n"
            "Есть рассрочка?;без переплаты".encode(),
        ),
    ],
    ids=["jsonl", "array", "excel", "unicode-text", "russian-header", "numbered-columns"],
)
def test_every_form_gives_the_same_cases(name, data):
    assert read_cases(data, name) == CASES


def test_optional_fields():
    line = (
        '{"id": 7, "kind": "price", "turns": ["Hi", "And to Rio?"], "must": [19.90], "answerable": false,'
        ' "history": [{"role": "assistant", "text": "Welcome"}]}'
    )
    assert read_cases(line.encode(), "a.jsonl") == [
        Case("7", ("Hi", "And to Rio?"), ("19.90",), (), False, "price", (("assistant", "Welcome"),))
    ]
    sheet = b'earlier messages,question,answerable\n"Hi\nTo Lima?",And to Rio?,No'
    assert read_cases(sheet, "a.csv") == [Case("", ("Hi", "To Lima?", "And to Rio?"), (), (), False)]


GOOD = '{"question": "a", "must": "b"}\n'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", GOOD + '\n{"question": "a", must}', "a.jsonl: line 3: This is not valid JSON"),
        ("a.json", f'[\n{GOOD},\n{{"turns": [], "must": []}}]', "line 4: The question is empty"),
        ("a.jsonl", GOOD + '{"question": "a", "expected": "b"}', "line 2: Expected an object"),
        ("a.jsonl", '{"question": "a", "must": [["b"]]}', "line 1: “must” has to be text"),
        ("a.jsonl", '{"question": "a", "must": "b", "must_not": "b"}', "both required and forbidden"),
        ("a.jsonl", '{"question": "a", "must": "b", "history": ["c"]}', "“history” has to be a list"),
        ("a.jsonl", json.dumps({"turns": ["a"] * 11, "must": []}), "more than 10 entries"),
        ("a.jsonl", json.dumps({"turns": ["a"], "must": ["b" * 501]}), "more than 500 characters"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.jsonl", GOOD * (MAX_CASES + 1), "more than 1000 questions"),
        ("a.csv", "x" * (MAX_FILE_BYTES + 1), "larger than 2 MB"),
        ("a.jsonl", "", "holds no questions"),
        ("a.csv", "question,answer\na,b", "No header was found"),
        ("a.csv", "question,must\na,b\nto Rio, or Lima?,c", "row 3: It has more cells than the header"),
        ("a.csv", "question,must\n\n,b", "row 3: The question is empty"),
        ("a.csv", "question,answerable\na,maybe", "row 2: “answerable” has to be yes or no"),
        ("a.xlsx", "PK\3\4" + "\1\2\x14" * 50, "Save a spreadsheet as CSV"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_place_and_the_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        read_cases(text.encode(), name)
