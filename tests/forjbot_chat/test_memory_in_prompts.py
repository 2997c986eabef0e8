"""What a real turn's prompt holds of a person's memory."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory.facts.edit import add_fact, correct_fact, retract_fact
from memory.history import NewMessage, append_messages
from memory.models import Conversation
from memory.notes import save_note
from tests.memory.scripting import claim, is_extraction, learn, profile, run_when_due, say, script, sent

U = "users/customer-1"


@pytest.fixture
def prompt_for(api, fake_llm):
    def prompt_for(text):
        fake_llm.responder = None
        assert api.post("chat", {"user": "customer-1", "text": text}).status_code == 200
        return "\n".join(message["content"] for message in fake_llm.requests[-1]["messages"])

    return prompt_for


def lines_with(word, text):
    return [line for line in text.splitlines() if word in line]


def test_a_correction_follows_the_old_value_into_every_layer(bot, person, fake_llm, api, prompt_for):
    bot.short_term_context_n = 2
    bot.save()
    learn(fake_llm, person, "I live in Leeds", claim("I live in Leeds", "city", "Leeds"))
    say(person, "Fine", role="assistant")
    say(person, "Is Leeds far for you? Hello")
    save_note(person, "Wants deliveries in Leeds", None)
    Conversation.objects.filter(user=person).update(summary="They live in Leeds. They bought a pump.")

    fact = correct_fact(person.facts.get(key="city"), value="Yrok")
    correct_fact(fact, value="York")

    prompt, context = prompt_for("Where do I live?"), api.post(f"{U}/recall", {"query": "Leeds"}).json()["context"]
    assert (len(lines_with("Leeds", prompt)), len(lines_with("Leeds", context))) == (4, 4)
    assert all("[corrected to city: York]" in line for line in lines_with("Leeds", f"{prompt}\n{context}"))
    assert api.get(U).json()["summary"] == "They live in Leeds. [corrected to city: York] They bought a pump."
    assert person.messages.filter(text="I live in Leeds").exists()


def test_what_is_said_after_a_correction_is_not_marked(person, prompt_for):
    correct_fact(add_fact(person, "city", "Leeds"), value="York")
    prompt_for("I am off to Leeds for a day")

    assert lines_with("Leeds", prompt_for("Any tips?")) == ["I am off to Leeds for a day"]


def test_a_paraphrased_fact_that_was_retracted_marks_the_message_that_stated_it(person, fake_llm, prompt_for):
    learn(fake_llm, person, "I don't eat meat", claim("I don't eat meat", "diet", "vegetarian"))

    retract_fact(person.facts.get())

    assert "I don't eat meat [no longer true]" in prompt_for("Dinner ideas?")


def test_the_persons_own_change_marks_the_older_statement(person, fake_llm, prompt_for):
    learn(fake_llm, person, "I live in Berlin", claim("I live in Berlin", "city", "Berlin"))
    learn(fake_llm, person, "I moved to Lisbon", claim("moved to Lisbon", "city", "Lisbon"), day=9)

    assert "I live in Berlin [changed later to city: Lisbon]" in prompt_for("Where do I live?")


def test_the_summary_is_edited_and_rebuilt_with_its_corrections(person, fake_llm, api, run_jobs):
    script(fake_llm, claim("I live in Leeds", "city", "Leeds"))
    for text in ["I live in Leeds", *["about pumps"] * 30]:
        say(person, text)
    run_jobs()
    correct_fact(person.facts.get(), value="York")
    assert api.put(f"{U}/summary", {"summary": " By hand. "}).json()["summary"] == "By hand."
    assert "4000" in api.put(f"{U}/summary", {"summary": "x" * 4001}).json()["detail"]

    assert api.post(f"{U}/summary/rebuild").json()["summary"] == ""
    run_when_due()

    assert api.get(U).json()["summary"] == "A scripted summary."
    asked = [sent(request) for request in fake_llm.requests if not is_extraction(request)]
    assert "I live in Leeds [corrected to city: York]" in asked[-1]


def test_with_no_model_the_summary_is_not_thrown_away(person, api):
    api.put(f"{U}/summary", {"summary": "By hand."})

    assert "No chat model" in api.post(f"{U}/summary/rebuild").json()["detail"]
    assert api.get(U).json()["summary"] == "By hand."


def test_allergies_and_instructions_outlast_any_number_of_newer_notes(person, fake_llm, prompt_for):
    add_fact(person, "allergy", "peanuts")
    add_fact(person, "instruction", "give pnpm commands")
    save_note(person, "Her son is allergic to latex", None)
    for number in range(70):
        save_note(person, f"Mentioned the long and winding garden path number {number} while chatting", None)

    prompt = prompt_for("hello")

    assert all(kept in prompt for kept in ("allergy: peanuts", "pnpm", "latex"))
    assert 0 < prompt.count("garden path") < 70


def test_the_oldest_of_many_notes_comes_when_it_bears_on_the_request(person, real_embedder, prompt_for, run_jobs):
    save_note(person, "I'm vegan", None)
    for number in range(60):
        save_note(person, f"Asked about the spare valve number {number} for the garden pump", None)
    run_jobs()

    assert "vegan" in prompt_for("Suggest me a restaurant")


def test_a_message_of_an_earlier_day_carries_its_date(person, fake_llm, prompt_for):
    then = timezone.now() - timedelta(days=3)
    append_messages(person, [NewMessage("user", "voy mañana", then), NewMessage("assistant", "Vale", then)])
    prompt_for("hola")

    prompt_for("¿cuándo voy?")

    window = [message["content"] for message in fake_llm.requests[-1]["messages"][1:4]]
    assert window == [f"(written on {then:%Y-%m-%d}, 3 days ago) voy mañana", "Vale", "hola"]


def test_the_bot_notes_nothing_that_its_operator_forbids(bot, person, fake_llm, api):
    bot.never_remember = "religion"
    bot.save()
    notes = ["Her religion is private", "Likes tea"]
    fake_llm.say("Noted.", [("memory_hint", {"note": note}) for note in notes])

    api.post("chat", {"user": "customer-1", "text": "remember this"})

    assert profile(person) == ["Likes tea"]
    assert "Never note anything about: religion" in str(fake_llm.requests[0]["tools"])
