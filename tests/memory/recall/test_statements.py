"""With the real embedder. The messages are model-written."""

from itertools import product

import pytest

from forjbot_core.search import hnsw

SUBJECTS = ["invoice", "printer", "tax return", "train ticket", "spreadsheet", "router", "passport", "thesis"]
ASKED = ["how do I fix the {}", "what is the deadline for the {}?", "ok thanks, and the {}?"]
ANSWER = "For the {} I suggest this: read the guide over lunch, then visit the office near the food court."


@pytest.fixture(params=["short", "long"])
def talk(request, monkeypatch, real_embedder):
    if request.param == "long":
        monkeypatch.setattr(hnsw, "EXACT_SCAN_ROWS", 10)
    return [
        {"id": f"{role}-{number}", "role": role, "text": text.format(subject)}
        for number, (subject, asked) in enumerate(product(SUBJECTS, ASKED))
        for role, text in (("user", asked), ("assistant", ANSWER))
    ]


def test_a_request_finds_the_preference_among_a_wordy_assistants_answers(talk, store, found, run_jobs):
    store(("vegan", "I'm vegan"), *talk)
    run_jobs()

    assert "vegan" in found("Suggest me a restaurant", limit=4)


def test_a_later_statement_comes_with_the_one_that_it_changed(talk, store, recall, run_jobs):
    store(("berlin", "I live in Berlin"), *talk[:24], at="2024-01-05T10:00Z")
    store(*talk[24:], ("lisbon", "I moved to Lisbon"), at="2024-09-01T10:00Z")
    run_jobs()

    reply = recall("Where do I live?", limit=4)

    later = {message["id"]: message["later_than"] for message in reply["messages"]}
    assert (later["berlin"], later["lisbon"]) == (None, "2024-01-05T10:00:00Z")
    assert "(later than the message of 2024-01-05): I moved to Lisbon" in reply["context"].split("Berlin")[1]
    scores = [message["score"] for message in reply["messages"]]
    assert scores == sorted(scores, reverse=True)


def test_the_nearest_messages_are_not_called_matches(talk, store, recall, run_jobs):
    store(("cello", "I play the cello in an orchestra"), *talk)
    run_jobs()

    assert [one["id"] for one in recall("Do I play the cello?")["messages"] if one["matches"]] == ["cello"]
    assert [one["matches"] for one in recall("Which volcanoes are active?")["messages"]] == [False] * 5


def test_without_vectors_the_persons_words_still_have_their_share(store, found):
    store(("mine", "no restaurant with stairs"), at="2024-01-01T10:00Z")
    store(*((f"bot-{n}", "I suggest a restaurant downtown") for n in range(30)), role="assistant")

    assert "mine" in found("suggest a restaurant downtown", limit=3)
