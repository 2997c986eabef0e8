"""A rough test of whether two texts are in different languages."""

import re

CYRILLIC = re.compile("[а-яё]")
LATIN = re.compile("[a-z]")
ENGLISH = re.compile(
    r"\b(?:the|is|are|of|and|to|in|on|with|from|you|your|i|my|it|what|how|when|where|who|can|does|any)\b"
)
PORTUGUESE = re.compile(
    r"[ãõçêáíóú]|\b(?:o|os|de|da|das|dos|em|na|um|uma|que|para|por|como|qual|quanto|onde|tem|posso|é|e)\b"
)


def languages_differ(first: str, second: str) -> bool:
    languages = {_guess(first.lower()), _guess(second.lower())}
    return len(languages) == 2 and ("ru" in languages or languages == {"en", "pt"})


def _guess(text: str) -> str:
    # Russian text often holds Latin names and codes; the reverse is rare.
    if 2 * len(CYRILLIC.findall(text)) > len(LATIN.findall(text)):
        return "ru"
    english, portuguese = len(ENGLISH.findall(text)), len(PORTUGUESE.findall(text))
    if english == portuguese:
        return ""
    return "en" if english > portuguese else "pt"
