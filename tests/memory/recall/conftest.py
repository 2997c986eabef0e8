from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2024, 1, 1, 9, tzinfo=UTC)


@pytest.fixture
def store(api):
    """Takes messages, or (id, text) pairs; the person wrote them unless `role` says otherwise."""

    def store(*messages, user="customer-1", **common):
        items = [item if isinstance(item, dict) else {"id": item[0], "text": item[1]} for item in messages]
        response = api.post(f"users/{user}/messages", {"messages": [{"role": "user", **common, **m} for m in items]})
        assert response.status_code == 200, response.content
        return response.json()

    return store


@pytest.fixture
def recall(api):
    def recall(query, limit=5, user="customer-1"):
        response = api.post(f"users/{user}/recall", {"query": query, "limit": limit})
        assert response.status_code == 200, response.content
        return response.json()

    return recall


@pytest.fixture
def found(recall):
    return lambda *args, **kwargs: [message["id"] for message in recall(*args, **kwargs)["messages"]]


@pytest.fixture
def small_talk(store):
    """Ten sittings about nothing, on the first days of 2024."""
    store(
        *(
            {
                "id": f"talk-{number}",
                "role": ("user", "assistant")[number % 2],
                "text": f"Lovely weather, remark number {number + 500}",
                "at": (START + timedelta(days=number // 10, minutes=number)).isoformat(),
            }
            for number in range(100)
        )
    )
