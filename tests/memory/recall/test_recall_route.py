import pytest

from forjbot_core.models import EndUser
from memory.facts.edit import add_fact
from memory.facts.forget import delete_fact
from memory.history import reset_history
from memory.models import Conversation


def test_the_reply_holds_every_layer_and_a_context_in_time_order(person, store, recall):
    store({"id": "late", "speaker": "Ann", "text": "The dog Rex\nis well again", "at": "2024-05-02T10:00:00Z"})
    store({"id": "early", "role": "assistant", "text": "Take the dog to a vet", "at": "2024-04-01T10:00:00Z"})
    add_fact(person, "pet", "dog Rex")
    Conversation.objects.filter(user=person).update(summary="They talked about a sick dog.")

    reply = recall("How is the dog Rex?")

    assert [(item["id"], item["role"], item["at"]) for item in reply["messages"]] == [
        ("late", "user", "2024-05-02T10:00:00Z"),
        ("early", "assistant", "2024-04-01T10:00:00Z"),
    ]
    assert [(fact["key"], fact["value"]) for fact in reply["facts"]] == [("pet", "dog Rex")]
    assert reply["summary"] == "They talked about a sick dog."
    assert reply["summary"] in reply["context"]
    assert reply["context"].count("pet: dog Rex") == 1
    assert reply["context"].endswith(
        "[2024-04-01 10:00] assistant: Take the dog to a vet\n[2024-05-02 10:00] Ann: The dog Rex\n  is well again"
    )


def test_no_more_than_the_limit_come_back(small_talk, found):
    assert [len(found("weather", limit)) for limit in (1, 7, 500)] == [1, 7, 100]


@pytest.mark.parametrize("body", [{}, {"query": " "}, {"query": "a", "limit": 0}, {"query": "a", "limit": 501}])
def test_a_bad_request_is_refused(api, person, body):
    response = api.post("users/customer-1/recall", body)

    assert response.status_code == 422
    assert ("limit" if "limit" in body else "query") in response.json()["detail"]


def test_a_stranger_has_an_empty_memory_and_is_not_created(recall):
    assert recall("anything", user="stranger") == {
        "messages": [],
        "facts": [],
        "summary": "",
        "context": "",
        "degraded": [],
    }
    assert not EndUser.objects.exists()


def test_recall_does_not_reach_behind_a_reset(person, store, found):
    store(("old", "My passport is in the drawer"))
    reset_history(person)
    assert found("passport") == []

    store(("new", "I renewed my passport"))
    assert found("passport drawer") == ["new"]


def test_a_message_that_mentions_a_deleted_fact_is_not_recalled(person, store, found):
    store(("cat", "My cat Barsik sleeps"), ("baby", "The baby sleeps"))
    delete_fact(add_fact(person, "pet", "cat Barsik"))

    assert found("Barsik sleeps") == ["baby"]


def test_nothing_crosses_between_people_or_bots(api, other_api, fake_embedder, run_jobs):
    homes = {(api, "telegram:5"): "Kazan", (api, "telegram:6"): "Perm", (other_api, "telegram:5"): "Omsk"}
    facts = {}
    for (client, user), city in homes.items():
        client.post(f"users/{user}/messages", {"messages": [{"role": "user", "text": f"My dog Rex is in {city}"}]})
        facts[city] = client.post(f"users/{user}/facts", {"key": "pet", "value": f"dog Rex of {city}"}).json()["id"]
        client.post(f"users/{user}/facts", {"key": "note", "value": f"Walks Rex around {city}"})
        Conversation.objects.filter(user__facts=facts[city]).update(summary=f"Rex lives in {city}")
    run_jobs()

    for (client, user), city in homes.items():
        for reply in (client.post(f"users/{user}/recall", {"query": "dog Rex"}), client.get(f"users/{user}/export")):
            assert [name for name in homes.values() if name in reply.text] == [city]
    assert api.get(f"users/telegram:5/facts/{facts['Omsk']}").status_code == 404
    assert api.post(f"{other_api.base}users/telegram:5/recall", {"query": "Rex"}).status_code == 404
    assert api.post("users/%20/recall", {"query": "Rex"}).status_code == 422
    assert api.post("chat", {"text": "Rex"}).status_code == 422


def test_the_number_of_queries_does_not_grow_with_the_limit(small_talk, recall, django_assert_max_num_queries):
    recall("weather")
    with django_assert_max_num_queries(7):
        recall("weather", limit=100)
