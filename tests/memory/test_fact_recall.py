import pytest

from forjbot_core.errors import InputError
from forjbot_core.people import ensure_person
from forjbot_core.search import SearchQuery, embed_missing
from memory.context import recall_memory
from memory.facts.edit import add_fact, retract_fact
from memory.models import FactRelation, UserFact
from memory.notes import save_note
from memory.rebuild import rebuild
from tests.memory.scripting import claim, learn, say


def recall(person, text):
    return recall_memory(person, SearchQuery.build(text))


def test_standing_facts_are_always_there_and_others_when_they_match(person):
    add_fact(person, "name", "Анна")
    add_fact(person, "hobby", "рыбалка", importance=2)

    greeting, question = recall(person, "Здравствуйте"), recall(person, "Посоветуй недорогой подарок для рыбалки")

    assert (greeting.standing_facts, greeting.relevant_facts) == (["name: Анна"], [])
    assert question.relevant_facts == ["hobby: рыбалка"]
    assert recall(person, "Как меня зовут?").relevant_facts == ["name: Анна"]


def test_facts_are_found_by_meaning(person, real_embedder):
    for key, value in [("allergy", "peanuts"), ("hobby", "mountain biking"), ("job", "accountant"), ("city", "Oslo")]:
        add_fact(person, key, value)
    embed_missing(UserFact)

    assert recall(person, "Where can I go cycling in the hills?").relevant_facts == ["hobby: mountain biking"]
    assert recall(person, "How do I reset my password?").relevant_facts == []


def test_recall_follows_links_one_hop_and_no_further(person):
    for key, value in [("family", "брат Иван"), ("brother.city", "Омск"), ("likes", "пельмени Ивана")]:
        add_fact(person, key, value)

    assert recall(person, "Погода в Омске").relevant_facts == ["brother.city: Омск", "family: брат Иван"]
    assert recall(person, "Рецепт пельменей").relevant_facts == ["likes: пельмени Ивана", "family: брат Иван"]


def test_links_follow_changes_and_can_be_rebuilt(person):
    job = add_fact(person, "job", "welder")
    add_fact(person, "employer", "Acme")
    FactRelation.objects.all().delete()

    rebuild(lambda line: None)
    assert recall(person, "Acme").relevant_facts == ["employer: Acme", "job: welder"]
    retract_fact(job)
    assert recall(person, "Acme").relevant_facts == ["employer: Acme"]


def test_an_event_is_shown_as_past_once_its_day_is_over(person, fake_llm):
    learn(fake_llm, person, "монтаж завтра", claim("монтаж завтра", "event", "монтаж завтра"), day=-2000)
    upcoming = add_fact(person, "event", "поверка послезавтра")

    context = recall(person, "когда монтаж?")

    assert context.relevant_facts == ["event: монтаж 2020-09-18 (past)"]
    assert context.standing_facts == [f"event: поверка {upcoming.date}"]


def test_nothing_crosses_between_people_with_the_same_dog(bot, other_bot):
    people = [
        ensure_person(bot, "telegram:1"),
        ensure_person(bot, "telegram:2"),
        ensure_person(other_bot, "telegram:1"),
    ]
    for number, person in enumerate(people):
        add_fact(person, "pet", "собака Рекс")
        add_fact(person, "dog.age", str(number))

    for person in people:
        rows = recall(person, "Как там Рекс?").relevant
        assert [row.user_id for row in rows] == [person.pk] * 2


def test_a_newcomer_costs_one_query(person, django_assert_num_queries):
    message = say(person, "Where is my pump?")

    with django_assert_num_queries(1):
        recall_memory(person, SearchQuery.build(message.text), exclude_ids=[message.pk])


def test_a_note_is_one_standing_line_with_absolute_dates(bot, person):
    message = say(person, "Call me tomorrow")

    note = save_note(person, "Wants a call\ntomorrow", message)

    assert (note.quote, note.source, note.origin) == ("Call me tomorrow", message, "hint")
    assert recall(person, "hi").standing_facts == ["Wants a call 2026-03-11 (past)"]
    assert save_note(person, "wants a call tomorrow!", message) == note
    with pytest.raises(InputError, match="not about groups"):
        save_note(ensure_person(bot, "telegram:-5", is_group=True), "A note", None)
