import re

import pytest
from django.db import connection

from forjbot_core.search import SearchQuery
from memory.context import recall_memory
from memory.facts.edit import add_fact
from memory.facts.forget import delete_fact
from memory.history import recent_messages
from memory.models import Conversation
from memory.notes import save_note
from tests.memory.scripting import claim, is_extraction, learn, profile, run_when_due, say, script, sent

DOG = claim("my dog Zyxmark", "pet", "dog Zyxmark")


def echo_names(request):
    return "They spoke of " + " ".join(sorted(set(re.findall("Zyxmark|pumps", sent(request)))))


def test_a_deleted_fact_leaves_prompts_and_the_summary_and_is_not_learnt_again(person, fake_llm, run_jobs):
    script(fake_llm, DOG, claim("I live in Oslo", "city", "Oslo"), summary=echo_names)
    say(person, "I live in Oslo with my dog Zyxmark")
    say(person, "A dog is good company", role="assistant")
    for n in range(30):
        say(person, f"about pumps {n}")
    run_jobs()
    assert "Zyxmark" in Conversation.objects.get().summary
    say(person, "Toys for my dog Zyxmark, please")
    say(person, "Zyxmark barks")

    delete_fact(person.facts.get(key="pet"))
    assert Conversation.objects.get().summary == ""
    fake_llm.requests.clear()
    run_when_due()

    context = recall_memory(person, SearchQuery.build("my dog Zyxmark"))
    shown = [*(hit.row for hit in context.hits), *recent_messages(person, 99)]
    assert context.summary == "They spoke of pumps"
    assert not re.search("Zyxmark|dog", str([context.fact_lines(), [m.text for m in shown]]))
    assert "Zyxmark" not in str(fake_llm.requests)
    assert [(fact.value, fact.quote) for fact in person.facts.all()] == [("Oslo", "I live in Oslo with my … …")]
    assert person.messages.count() == 34


def test_the_person_can_state_it_again(person, fake_llm):
    learn(fake_llm, person, "Meet my dog Zyxmark", DOG)
    delete_fact(person.facts.get())
    learn(fake_llm, person, "Remember my dog Zyxmark", DOG, day=1)

    assert profile(person) == ["pet: dog Zyxmark"]


def test_earlier_values_go_with_it_and_an_unrelated_summary_stays(person):
    Conversation.objects.create(user=person, summary="They spoke of pumps.")
    for city in ("Kazan", "Omsk"):
        add_fact(person, "city", city)

    delete_fact(add_fact(person, "city", "Perm"))

    assert not person.facts.exists()
    assert Conversation.objects.get().summary == "They spoke of pumps."


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("during_extraction", [True, False])
def test_a_job_in_flight_does_not_restore_it(person, fake_llm, run_jobs, during_extraction):
    doomed = [add_fact(person, "pet", "dog Zyxmark")]

    def respond(request):
        if doomed and is_extraction(request) == during_extraction:
            delete_fact(doomed.pop())
            connection.close()
        return [DOG] if is_extraction(request) else echo_names(request)

    fake_llm.responder = respond
    for text in ["Meet my dog Zyxmark", *["about pumps"] * 30]:
        say(person, text)
    run_jobs()

    assert not doomed
    assert not person.facts.exists()
    assert Conversation.objects.get().summary == "They spoke of pumps"


@pytest.mark.parametrize(
    ("note", "mention", "times"),
    [
        ("Is allergic to peanuts, mind the delivery", "any peanuts in it?", 1),
        ("Rex comes with every delivery", "Is it safe for Rex?", 9),
        ("у него кот мурзилка, учесть при delivery", "что купить мурзилке?", 2),
    ],
)
def test_a_telling_word_of_a_deleted_note_leaves_prompts_and_an_everyday_one_stays(person, note, mention, times):
    kept = [f"delivery {number}" for number in range(6)]
    for text in [*kept, *[mention] * times]:
        say(person, text)

    delete_fact(save_note(person, note, None))

    assert [message.text for message in recent_messages(person, 99)] == kept


@pytest.fixture
def pump(person, fake_llm):
    learn(fake_llm, person, "I have a garden pump", claim("I have a garden pump", "owns", "garden pump"))
    say(person, "The garden hose leaks, you promised a refund")
    save_note(person, "Owns a garden pump with a timer", None)
    save_note(person, "Has a big garden", None)
    return person.facts.get(key="owns")


def test_a_note_that_holds_the_fact_goes_and_what_only_shares_a_word_stays(person, pump):
    delete_fact(pump)

    assert profile(person) == ["Has a big garden"]
    assert [message.text for message in recent_messages(person, 9)] == ["The garden hose leaks, you promised a refund"]


def test_the_caller_sees_what_would_go_and_chooses(person, pump, api):
    address = f"users/customer-1/facts/{pump.pk}"
    mentions = api.get(f"{address}/mentions").json()
    (source, hose), (note, _) = mentions["messages"], mentions["notes"]
    assert [(one["sign"], one["goes"]) for one in (source, hose, note)] == [
        ("states", True),
        ("common_word", False),
        ("value", True),
    ]

    api.delete(f"{address}?keep_messages={source['id']}&withhold_messages={hose['id']}&keep_notes={note['id']}")

    assert [message.text for message in recent_messages(person, 9)] == ["I have a garden pump"]
    assert profile(person) == ["Has a big garden", "Owns a garden pump with a timer"]
