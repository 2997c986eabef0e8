"""What each key says of a person, in plain English. A small model judges a sentence, but only copies a JSON object."""

from memory.extraction.reply import Claim
from memory.language.keys import EVENT, INSTRUCTION, OTHER
from memory.language.relatives import relatives_in

_MEANINGS = {
    "name": "is called",
    "age": "is aged",
    "birthday": "has a birthday on",
    "city": "lives in",
    "country": "lives in the country of",
    "hometown": "was born or grew up in",
    "address": "has the home address",
    "phone": "has the phone number",
    "email": "has the email address",
    "job": "works as",
    "employer": "is employed by",
    "tool": "works with",
    "education": "studies or studied",
    "language": "speaks",
    "family": "has the relative",
    "pet": "has the pet",
    "hobby": "does as a hobby",
    "likes": "likes",
    "dislikes": "dislikes",
    "diet": "keeps the diet",
    "allergy": "is allergic to",
    "health": "has the medical condition",
    "owns": "owns",
    EVENT: "has, on a set day, the personal event",
    "size": "wears size",
    "contact": "prefers to be contacted by",
    "payment": "usually pays by",
    INSTRUCTION: "wants every future answer to be",
    OTHER: "has this lasting trait",
}


def in_words(claim: Claim) -> str:
    who = f"the writer's {claim.about}" if claim.about else "the writer"
    if claim.about and not relatives_in(claim.about):  # a small model puts all sorts of things there
        who = f"the writer personally knows a person or pet, «{claim.about}», who"
    meaning = _MEANINGS.get(claim.key) or f"has the {claim.key.replace('_', ' ')}"
    return f"{who} {'no longer ' * claim.ended}{meaning} «{claim.value}»"
