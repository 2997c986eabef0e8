"""How a person writes, counted without a model. Recent messages weigh most."""

import re
from collections.abc import Iterable, Mapping

from memory.language.words import word_set, words

FEWEST_MESSAGES = 3
_KEPT_PER_MESSAGE = 0.97  # a message's weight halves after 23 more
_SAMPLE_CHARACTERS = 600

_EMOJI = re.compile(r"[\U0001f300-\U0001faff\u2600-\u27bf]|[:;]-?[)(D](?!\w)|\){2,}|^[^(]*\w\)$")
_LAUGHTER = re.compile(r"k{3,}|(?:rs){2,}|a?(?:ha){2,}h?|а?(?:ха){2,}х?")
_SLANG = word_set(
    "спс пж пжл плз норм щас ща че чо ваще прив здарова кек лол имхо кринж жиза блин капец круто типа инфа сорян го "
    "lol lmao omg btw idk imo tbh thx pls plz u ur gonna wanna gotta dunno yo bro dude nah yep sup kinda "
    "vc vcs blz vlw tb tbm pq mano véi mds tmj obg pfv tô né eae td"
)
_FORMAL = word_set(
    "вы вас вам ваш ваша ваши здравствуйте пожалуйста подскажите скажите благодарю уважаемый уважаемая будьте "
    "dear sir madam kindly regards sincerely appreciate grateful please "
    "senhor senhora prezado prezada prezados gostaria poderia gentileza atenciosamente agradeço"
)
_FAMILIAR = word_set("ты тебя тебе твой привет слушай скажи подскажи давай hey hiya yeah oi valeu beleza cara")
_PORTUGUESE = word_set(
    "não você vc que de um uma para pra com meu minha eu tenho obrigado obrigada olá oi sim por está bom quero tem "
    "qual quanto em sou muito mais isso blz"
)
_ENGLISH = word_set(
    "the is are you i i'm my and to of it what how have thanks hello hi yes with for can this that in please u"
)
LANGUAGE_NAMES = {"ru": "Russian", "pt": "Portuguese", "en": "English"}


def count_style(counts: Mapping[str, float], texts: Iterable[str]) -> dict[str, float]:
    """The counts after these messages, oldest first."""
    total = dict(counts)
    for text in texts:
        seen = total.get("seen", 0)
        total = {trait: amount * _KEPT_PER_MESSAGE for trait, amount in total.items()} | {"seen": seen + 1}
        for trait, amount in _traits(text[:_SAMPLE_CHARACTERS]).items():
            total[trait] = total.get(trait, 0) + amount
    return {trait: round(amount, 3) for trait, amount in total.items()}


def describe_style(counts: Mapping[str, float]) -> str:
    """One line for the prompt; empty until there is enough to go by."""
    if counts.get("seen", 0) < FEWEST_MESSAGES:
        return ""
    share = {trait: amount / counts["weight"] for trait, amount in counts.items()}
    languages = sorted((code for code in LANGUAGE_NAMES if share.get(code, 0) >= 0.2), key=lambda code: -share[code])
    length = "short" if share["words"] < 8 else "medium-length" if share["words"] < 25 else "long"
    parts = [
        f"writes in {' and '.join(LANGUAGE_NAMES[code] for code in languages)}" if languages else "",
        f"{length} messages (about {max(1, round(share['words']))} words)",
        f"{_register(share['formal'], share['familiar'])} tone",
        _how_often("slang", share["slang"]),
        _how_often("emoji", share["emoji"]),
    ]
    line = "; ".join(filter(None, parts))
    return f"{line[0].upper()}{line[1:]}."


def _traits(text: str) -> dict[str, float]:
    written = words(text)
    slang = any(word in _SLANG or _LAUGHTER.fullmatch(word) for word in written)
    traits: dict[str, float] = {
        "weight": 1,
        "words": len(written),
        "emoji": bool(_EMOJI.search(text)),
        "slang": slang,
        "formal": not _FORMAL.isdisjoint(written),
        "familiar": slang or not _FAMILIAR.isdisjoint(written),
    }
    if language := language_of(text):
        traits[language] = 1
    return traits


def language_of(text: str) -> str | None:
    """`ru`, `pt` or `en`, where the text shows it."""
    written = words(text)
    if sum("а" <= word[0] <= "я" for word in written) * 3 > len(written):
        return "ru"
    portuguese = sum(word in _PORTUGUESE for word in written) + len(re.findall("[ãõç]", text))
    english = sum(word in _ENGLISH for word in written)
    return None if portuguese == english else "pt" if portuguese > english else "en"


def _register(formal: float, familiar: float) -> str:
    if max(formal, familiar) < 0.15 or abs(formal - familiar) < 0.1:
        return "neutral"
    return "formal" if formal > familiar else "informal"


def _how_often(trait: str, share: float) -> str:
    return f"no {trait}" if share < 0.05 else f"some {trait}" if share < 0.35 else f"frequent {trait}"
