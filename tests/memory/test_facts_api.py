import pytest

from memory.facts.edit import add_fact
from tests.memory.scripting import claim, learn

FACTS = "users/customer-1/facts"


def listed(api, **query):
    return [(fact["key"], fact["value"], fact["status"]) for fact in api.get(FACTS, **query).json()["items"]]


def test_the_profile_and_facts_have_the_public_fields(api, person, fake_llm):
    learn(fake_llm, person, "Привет. Брат живёт в Омске", claim("Брат живёт в Омске", "city", "Омск", about="брат"))

    [fact] = api.get(FACTS).json()["items"]

    public = {"category": "location", "key": "brother.city", "value": "Омск", "quote": "Брат живёт в Омске"}
    assert fact.items() >= {**public, "importance": 3}.items()
    assert (
        api.get("users/customer-1").json().items() >= {"metric_score": 50, "summary": "", "style_profile": ""}.items()
    )


def test_add_correct_retract_and_delete(api):
    created = api.post(FACTS, {"key": "Shoe size", "value": "41"})
    assert created.status_code == 201
    assert api.post(FACTS, {"key": "shoe_size", "value": "41"}).json()["id"] == created.json()["id"]

    corrected = api.patch(f"{FACTS}/{created.json()['id']}", {"value": "42"}).json()
    assert listed(api, history=True) == [("shoe_size", "42", "current"), ("shoe_size", "41", "superseded")]
    assert "is history" in api.patch(f"{FACTS}/{created.json()['id']}", {"value": "43"}).json()["detail"]

    address = f"{FACTS}/{corrected['id']}"
    assert api.patch(address, {"importance": 1}).json().items() >= {"id": corrected["id"], "importance": 1}.items()
    api.post(f"{address}/retract")
    assert listed(api) == []
    assert [item["kind"] for item in api.get(address).json()["evidence"]] == ["stated", "retracted"]
    assert api.delete(address).status_code == 204
    assert listed(api, history=True) == []


@pytest.mark.parametrize("change", [{"value": "São Paulo"}, {"value": "Santos"}, {"key": "hometown"}])
def test_a_correction_wins_even_over_a_message_stamped_in_the_future(api, person, fake_llm, change):
    learn(fake_llm, person, "Moro em Sao Paulo", claim("Moro em Sao Paulo", "city", "Sao Paulo"))
    person.facts.get().evidence.update(at="2999-01-01T00:00Z")

    api.patch(f"{FACTS}/{person.facts.get().pk}", change)

    assert listed(api) == [(change.get("key", "city"), change.get("value", "Sao Paulo"), "current")]


def test_a_second_correction_of_spelling_takes_effect(api, person):
    fact = add_fact(person, "name", "joao")
    for spelling in ("Joao", "João", "Joao"):
        assert api.patch(f"{FACTS}/{fact.pk}", {"value": spelling}).json()["value"] == spelling


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"key": "city"}, "value"),
        ({"key": "?", "value": "Oslo"}, "key must have"),
        ({"key": "city", "value": "x" * 501}, "value must have"),
        ({"key": "city", "value": "Oslo", "importance": 9}, "importance must be"),
    ],
)
def test_bad_input_names_its_cause(api, body, cause):
    response = api.post(FACTS, body)

    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_foreign_fact_or_an_unknown_person_is_404(api, other_api, person):
    address = f"{FACTS}/{add_fact(person, 'city', 'Oslo').pk}"
    other_api.post(FACTS, {"key": "city", "value": "Rome"})

    responses = [other_api.get(address), other_api.patch(address, {"value": "Rome"}), other_api.delete(address)]
    responses += [api.get("users/nobody"), api.get("users/nobody/facts"), api.get(f"{FACTS}/{10**30}")]

    assert {response.status_code for response in responses} == {404}
    assert listed(api) == [("city", "Oslo", "current")]
