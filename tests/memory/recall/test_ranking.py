from datetime import timedelta

import pytest
from django.utils import timezone

from forjbot_core.search import SearchQuery, hnsw
from memory.recall import recall_messages

pytestmark = pytest.mark.usefixtures("small_talk")


@pytest.fixture(params=["short history", "long history"], autouse=True)
def history_length(request, monkeypatch):
    """A long history is read only in parts, and must rank the same."""
    if request.param == "long history":
        monkeypatch.setattr(hnsw, "EXACT_SCAN_ROWS", 50)


def test_the_answer_to_a_matching_question_comes_with_it(store, found):
    store({"id": "asked", "role": "assistant", "text": "Which instrument do you play?"}, ("told", "the cello"))
    store(("next day", "Good to be back"), at=(timezone.now() + timedelta(days=1)).isoformat())

    assert sorted(found("instrument")) == ["asked", "told"]


def test_words_spread_over_a_burst_beat_each_word_alone(store, found):
    store(("trip", "booked a trip"), at="2024-02-01T10:00")
    store(("trip too", "booked a trip"), ("where", "to Lisbon"), at="2024-02-05T10:00")
    store(("city", "to Lisbon"), at="2024-02-09T10:00")

    assert sorted(found("trip Lisbon", limit=2)) == ["trip too", "where"]


def test_messages_imported_out_of_order_are_neighbours_by_time(store, found):
    store(("told", "the cello"), at="2024-03-01T10:01")
    store(("unrelated", "the bill"), at="2024-06-01T10:00")
    store(("asked", "Which instrument?"), at="2024-03-01T10:00")

    assert sorted(found("instrument")) == ["asked", "told"]


@pytest.mark.parametrize(
    ("speakers", "text", "question"),
    [
        (("Ann Lee", "Bob Lee"), "I adopted a parrot", "what is ann's parrot like"),
        (("Ann Lee", "Bob Lee"), "I adopted a parrot", "Has Ann Lee a parrot?"),
        (("Иван", "Маша"), "Купили попугая", "Какой попугай у Ивана?"),
        (("Paula", "Paulo"), "Adotei um papagaio", "A Paula tem papagaio?"),
    ],
)
def test_a_named_speaker_comes_first(store, found, speakers, text, question):
    for day, speaker in enumerate(speakers, 1):
        store((speaker, text), speaker=speaker, at=f"2024-03-0{day}T10:00")

    assert found(question, limit=2) == list(speakers)


def test_without_speakers_i_is_the_person_and_you_is_the_bot(store, found):
    store(("person", "The blue kettle is a fine choice"), at="2024-03-01T10:00")
    store(("bot", "The blue kettle is a fine choice"), role="assistant", at="2024-03-03T10:00")

    assert found("Which kettle did I like?")[0] == "person"
    assert found("Which kettle did you like?")[0] == "bot"


@pytest.mark.parametrize("when", ["on 8 May 2024", "in May", "8 мая", "в мае 2024 года", "em 8 de maio", "08.05.2024"])
def test_a_named_date_picks_among_equal_messages(store, found, when):
    for month in (3, 5, 7):
        store((f"month {month}", "Ordered pizza"), at=f"2024-0{month}-08T10:00")

    assert found(f"pizza {when}")[0] == "month 5"


def test_a_date_alone_finds_that_day_in_the_bots_zone(bot, store, found):
    bot.time_zone = "Asia/Vladivostok"
    bot.save()
    store(("8th", "Fixed the tap"), at="2024-05-07T20:00Z")
    store(("9th", "Fixed the tap"), at="2024-05-08T20:00Z")
    store(("yesterday", "Painted the fence"), at=(timezone.now() - timedelta(days=1)).isoformat())

    assert found("что было 8 мая 2024?")[0] == "8th"
    assert found("o que falamos ontem?") == ["yesterday"]


def test_a_question_about_time_prefers_a_message_that_tells_it(store, found):
    store(("dated", "Sold the bike yesterday"), at="2024-03-01T10:00")
    store(("undated", "Sold the bike to a neighbour of ours, and got a very decent price"), at="2024-03-05T10:00")

    assert found("When was the bike sold?")[0] == "dated"


def test_a_short_exact_match_leads_the_long_replies_around_it(store, found):
    long = {"role": "assistant", "text": "Certainly, and here is a good deal more on the subject. " * 10}
    store(long, ("code", "AB-1234"), long)

    assert found("ab1234")[0] == "code"


def test_excluded_messages_are_neither_returned_nor_context(person, store):
    store(("asked", "Which instrument?"), ("told", "the cello"))
    asked = person.messages.get(external_id="asked")

    assert recall_messages(person, SearchQuery.build("instrument"), limit=5, exclude_ids=[asked.pk]).hits == []


def test_messages_are_found_while_vectors_are_missing_and_it_is_said(store, recall, request, run_jobs):
    store(("old", "The boiler leaks"), at="2024-03-01T10:00")
    assert "words only" in recall("boiler")["degraded"][0]

    embedder = request.getfixturevalue("fake_embedder")
    store(("embedded", "The boiler hums"), at="2024-03-05T10:00")
    run_jobs()
    assert recall("boiler")["degraded"] == []

    store(("waiting", "The boiler is fixed"), at="2024-03-09T10:00")
    reply = recall("boiler fixed", limit=3)
    assert reply["messages"][0]["id"] == "waiting"
    assert {message["id"] for message in reply["messages"]} == {"old", "embedded", "waiting"}
    assert "still being built" in reply["degraded"][0]

    embedder.down = True
    reply = recall("leaks")
    assert [message["id"] for message in reply["messages"]] == ["old"]
    assert "words only" in reply["degraded"][0]
