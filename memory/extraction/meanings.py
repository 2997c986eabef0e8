"""What each key says of a person, in plain English. A small model files and judges a sentence better than a key."""

from memory.extraction.reply import Claim
from memory.language.keys import EVENT, INSTRUCTION, OTHER

MEANINGS = {
    "name": "is called",
    "age": "is aged",
    "birthday": "has a birthday on",
    "city": "lives in the city of",
    "country": "lives in the country of",
    "hometown": "was born in",
    "address": "has the home address",
    "phone": "has the phone number",
    "email": "has the email address",
    "job": "works as",
    "employer": "works at the firm",
    "tool": "uses the software",
    "education": "studies or studied",
    "language": "speaks",
    "family": "has the relative",
    "pet": "has the pet",
    "hobby": "has the hobby or sport",
    "likes": "likes",
    "dislikes": "dislikes",
    "diet": "keeps the diet",
    "allergy": "is allergic to",
    "health": "has the medical condition",
    "owns": "already owns",
    EVENT: "has a dated personal event",
    "size": "wears size",
    "contact": "prefers to be contacted by",
    "payment": "usually pays by",
    INSTRUCTION: "wants all future answers this way",
    OTHER: "has this lasting trait",
}


def in_words(claim: Claim) -> str:
    who = f"the writer's {claim.about}" if claim.about else "the writer"
    meaning = MEANINGS.get(claim.key) or f"has the {claim.key.replace('_', ' ')}"
    return f"{who} {'no longer ' * claim.ended}{meaning} «{claim.value}»"
