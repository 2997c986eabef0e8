"""Whether two questions need the same answer. In doubt they do not: an operator can merge, but may miss a stray."""

from forjbot_core.language.detection import language_of, languages_differ
from forjbot_core.search import SearchQuery
from forjbot_core.search.courtesy import EVERYDAY_WORDS
from forjbot_core.search.lexemes import lexemes_of

# On the search's scale of closeness, where 0 is unrelated texts and 1 a question and its answer.
_CLOSE = 0.92
# "Delivery to Kazan" and "delivery to Omsk" lie close, so a swapped word needs more to count as a synonym.
_CLOSE_DESPITE_A_SWAP = 1.04
_SHARE_OF_WORDS = 0.7
_EVERYDAY_WEIGHT = 0.3


def same_question(first: SearchQuery, second: SearchQuery, closeness: float | None) -> bool:
    """`closeness` is None without vectors, and then words alone decide."""
    if first.subject.casefold() == second.subject.casefold():
        return True
    ours, theirs = set(first.terms), set(second.terms)
    if _numbers(ours) != _numbers(theirs):
        return False
    everyday = set(lexemes_of(EVERYDAY_WORDS).values())

    def weight(terms: set[str]) -> float:
        return sum(_EVERYDAY_WEIGHT if term in everyday else 1 for term in terms)

    swapped = bool(ours - theirs - everyday and theirs - ours - everyday)
    if not swapped and weight(ours & theirs) >= _SHARE_OF_WORDS * weight(ours | theirs) > 0:
        return True
    if closeness is None:
        return False
    translated = not ours & theirs and languages_differ(language_of(first.subject), language_of(second.subject))
    return closeness >= (_CLOSE_DESPITE_A_SWAP if swapped and not translated else _CLOSE)


def _numbers(terms: set[str]) -> set[str]:
    return {term for term in terms if term[0].isdigit()}
