from datetime import timedelta
from itertools import permutations

import pytest

from forjbot_core.people import ensure_person
from memory.history import edit_message
from memory.notes import save_note
from tests.memory.scripting import LONG_AGO, claim, learn, profile, run_when_due, say, script, sent

CAT = ("У меня кот Барсик", claim("кот Барсик", "pet", "кот Барсик"))
KAZAN = ("Живу в Казани", claim("Живу в Казани", "city", "Казань"))
PERM = ("Переехал в Пермь", claim("Переехал в Пермь", "location", "Пермь"))


def test_a_repeat_merges_and_small_talk_needs_no_model(person, fake_llm):
    learn(fake_llm, person, *CAT)
    for _ in range(5):
        say(person, "Как поживает ваш кот Барсик? Гарантия два года.", role="assistant")
        say(person, "ок, спасибо")
    learn(fake_llm, person, "Купил корм коту Барсику", claim("коту Барсику", "cat", "Барсик"), day=1)

    assert profile(person) == ["pet: кот Барсик"]
    assert person.facts.get().evidence.count() == 2
    assert [sent(request) for request in fake_llm.requests[:2]] == ["- У меня кот Барсик", "- Купил корм коту Барсику"]
    assert "спасибо" not in str(fake_llm.requests[2:])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_later_message_decides_a_single_value(person, fake_llm, order):
    for day in order:
        learn(fake_llm, person, *(KAZAN, PERM)[day], day=day)

    kazan = person.facts.get(value="Казань")
    assert profile(person) == ["city: Пермь"]
    assert (kazan.status, kazan.replaced_by.value) == ("superseded", "Пермь")
    assert kazan.ended_at == LONG_AGO + timedelta(days=1)


def test_moving_back_revives_the_old_value(person, fake_llm):
    for day, statement in enumerate([KAZAN, PERM, KAZAN]):
        learn(fake_llm, person, *statement, day=day)

    assert (profile(person), person.facts.count()) == (["city: Казань"], 2)


def test_messages_with_one_time_count_in_the_order_they_were_stored(person, fake_llm, run_jobs):
    script(fake_llm, PERM[1], KAZAN[1])
    say(person, KAZAN[0])
    say(person, PERM[0])
    run_jobs()

    assert profile(person) == ["city: Пермь"]


def test_a_key_holds_several_values_and_one_is_retracted_in_any_order(bot, fake_llm):
    story = [
        CAT,
        ("Ещё есть собака", claim("есть собака", "pet", "собака")),
        ("Кота больше нет", claim("Кота больше нет", "pet", "кот", ended=True)),
    ]
    for order in permutations(range(3)):
        person = ensure_person(bot, str(order))
        for day in order:
            learn(fake_llm, person, *story[day], day=day)

        assert profile(person) == ["pet: собака"], order
        assert person.facts.get(status="retracted").value == "кот Барсик"


def test_two_jobs_named_together_both_hold_until_a_later_one(person, fake_llm):
    jobs = [claim(job, "job", job) for job in ("teacher", "translator", "pilot")]
    learn(fake_llm, person, "I am a teacher and a translator", *jobs)
    assert profile(person) == ["job: teacher", "job: translator"]

    learn(fake_llm, person, "Now I am a pilot", *jobs, day=1)
    assert profile(person) == ["job: pilot"]


def test_a_new_cat_does_not_revive_the_one_that_is_gone(person, fake_llm):
    learn(fake_llm, person, *CAT)
    learn(fake_llm, person, "Кота больше нет", claim("Кота больше нет", "pet", "кот", ended=True), day=1)
    learn(fake_llm, person, "Завёл кота", claim("Завёл кота", "pet", "кот"), day=2)

    assert profile(person) == ["pet: кот"]


def test_a_retraction_that_fits_two_values_ends_neither(person, fake_llm):
    cats = [claim(name, "pet", f"cat {name}") for name in ("Tom", "Kit")]
    learn(fake_llm, person, "I have a cat Tom and a cat Kit", *cats)
    learn(fake_llm, person, "My cat ran away", claim("cat ran away", "pet", "cat", ended=True), day=1)

    assert profile(person) == ["pet: cat Kit", "pet: cat Tom"]


def test_a_retracted_value_does_not_bring_back_the_one_before(person, fake_llm):
    learn(fake_llm, person, *KAZAN)
    learn(fake_llm, person, *PERM, day=1)
    learn(fake_llm, person, "Уехал из Перми", claim("Уехал из Перми", "city", "Пермь", ended=True), day=2)

    assert profile(person) == []


def test_a_rescheduled_event_has_one_date(person, fake_llm):
    learn(fake_llm, person, "Монтаж в пятницу", claim("Монтаж в пятницу", "event", "монтаж в пятницу"))
    learn(fake_llm, person, "Монтаж перенесли на субботу", claim("Монтаж перенесли", "event", "монтаж"), day=1)

    assert profile(person) == ["event: монтаж 2026-03-14"]


def test_a_note_and_an_extraction_of_one_thing_are_one_fact(person, fake_llm, run_jobs):
    script(fake_llm, CAT[1])
    message = say(person, CAT[0])
    save_note(person, "У пользователя есть кот Барсик", message)
    run_jobs()
    save_note(person, "Кот Барсик", message)

    fact = person.facts.get()
    assert (fact.key, fact.importance, fact.quote) == ("pet", 5, CAT[0])


def test_the_bots_note_ends_with_the_fact_that_it_repeats(person, fake_llm):
    message = learn(fake_llm, person, *KAZAN)
    save_note(person, "Живёт в Казани", message)
    save_note(person, "Пишет коротко", message)
    learn(fake_llm, person, *PERM, day=1)

    assert profile(person) == ["city: Пермь", "Пишет коротко"]


def test_an_edited_message_is_read_again(person, fake_llm, run_jobs):
    script(fake_llm, KAZAN[1], PERM[1])
    say(person, KAZAN[0], external_id="m1")
    run_jobs()

    edit_message(person, "m1", PERM[0])
    assert profile(person) == []
    run_when_due()
    assert [fact.value for fact in person.facts.all()] == ["Пермь"]
