import json

import pytest

from benchmarks.locomo_answers import report_answers, word_f1
from benchmarks.locomo_data import read_conversations
from benchmarks.locomo_store import stored
from forjbot_core.inference.embedding import get_embedder
from forjbot_core.providers import chat_model
from tests.support.data import public_data

SAMPLE = {
    "conversation": {
        "speaker_a": "Ann",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "Ann", "dia_id": "D1:1", "text": "I adopted a parrot", "blip_caption": "a green bird"},
            {"speaker": "Bob", "dia_id": "D1:2", "text": "I sold my bike"},
        ],
    },
    "qa": [
        {"question": "What did Ann adopt?", "answer": "a parrot", "evidence": ["D1:1"], "category": 4},
        {"question": "What did Bob sell?", "answer": "his bike", "evidence": ["D1:2; D1:1"], "category": 1},
        {"question": "What did Bob adopt?", "evidence": ["D1:1"], "category": 5},
        {"question": "Where?", "answer": "here", "evidence": ["D9:9"], "category": 4},
    ],
}


@pytest.fixture
def sample(tmp_path):
    (tmp_path / "sample.json").write_text(json.dumps([SAMPLE]))
    return read_conversations(tmp_path)


def test_questions_without_usable_evidence_are_left_out(sample):
    [conversation] = sample

    assert [sorted(question.evidence) for question in conversation.questions] == [["D1:1"], ["D1:1", "D1:2"]]
    assert conversation.messages[0]["text"] == "I adopted a parrot [photo: a green bird]"
    assert [message["role"] for message in conversation.messages] == ["user", "assistant"]


@pytest.mark.parametrize("content", ["{", "[1]", '{"qa": []}', "[]"])
def test_another_format_is_refused_by_name(tmp_path, content):
    (tmp_path / "other.json").write_text(content)

    with pytest.raises(ValueError, match=r"other\.json"):
        read_conversations(tmp_path / "other.json")


def test_answers_are_asked_from_the_context_and_scored(db, sample, fake_llm, fake_embedder, capsys):
    for text in ("The parrot", "Correct.", "A boat", "incorrect"):
        fake_llm.say(text)
    with stored(sample, get_embedder()) as store:
        report_answers(store, chat_model(None), limit=1, most=None)

    prompt = fake_llm.requests[0]["messages"][-1]["content"]
    assert "[2023-05-08 13:56] Ann: I adopted a parrot" in prompt
    assert "bike" not in prompt
    assert "| scripted | 2 | 1 | 0.500 | 0.500 | 10 |" in capsys.readouterr().out
    assert word_f1("a green parrot", "parrot") == pytest.approx(2 / 3)


def test_words_alone_recall_most_evidence_of_a_public_conversation(store, found):
    conversation = read_conversations(public_data("locomo"))[0]
    store(*conversation.messages)

    shares = [question.share_found(found(question.text, limit=10)) for question in conversation.questions]
    assert sum(shares) / len(shares) > 0.72
