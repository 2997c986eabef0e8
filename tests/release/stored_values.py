"""What the release is given to store, and what its scripted model says."""

from tests.support.fake_llm import reply

PASSWORD = "correct-horse-battery"
PROVIDER_KEY = "sk-stored-by-the-release"
DELIVERY = "# Delivery\n\nCourier delivery costs 8 euros. Доставка курьером занимает два дня.\n"
PRICES = "Code,Name,Price\nAB-1234,Garden pump,457\nAB-1243,Drainage pump,613\nCD-77,Hose,19\n"
UNREAD = "# Warranty\n\nThe warranty lasts 36 months.\n"
QUESTION = "What does courier delivery cost? Write to anna@example.com"
ANSWER = "Courier delivery costs 8 euros."
UNANSWERED = "Do you rent out bicycles?"
SUMMARY = "Anna has had many orders delivered."
FIGURE_DESCRIPTION = "A red impeller beside a shaft."
FACTS = [
    {"quote": "I live in Porto", "key": "city", "value": "Porto"},
    {"quote": "I work as a beekeeper", "key": "occupation", "value": "beekeeper"},
]


def respond(request):
    last = request["messages"][-1]["content"]
    if isinstance(last, list):
        return FIGURE_DESCRIPTION
    if "response_format" in request:
        return {"facts": [fact for fact in FACTS if fact["quote"] in last]}
    if "tools" not in request:
        return SUMMARY
    if QUESTION in last:
        lead = {"email": "anna@example.com", "interest": "garden pumps"}
        return reply(ANSWER, [("save_lead", lead), ("adjust_metric", {"metric_delta": 3, "reason": "polite"})])
    return ANSWER if "courier" in last else "I don't know."
