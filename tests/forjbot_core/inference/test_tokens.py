from hypothesis import given
from hypothesis import strategies as st

from forjbot_core.inference.tokens import clip_to_tokens, estimate_tokens


def test_cyrillic_and_digits_cost_more_than_latin_letters():
    assert estimate_tokens("") == 0
    assert estimate_tokens("pump" * 10) < estimate_tokens("кран" * 10) < estimate_tokens("4500" * 10)


@given(st.text(), st.integers(0, 60))
def test_clipping_keeps_a_beginning_within_the_budget(text, budget):
    clipped = clip_to_tokens(text, budget)
    assert text.startswith(clipped)
    assert estimate_tokens(clipped) <= budget
    assert (clipped == text) == (estimate_tokens(text) <= budget)


def test_clipping_ends_between_words_and_uses_most_of_the_budget():
    clipped = clip_to_tokens("гарантия " * 100, 50)
    assert set(clipped.split()) == {"гарантия"}
    assert estimate_tokens(clipped) > 40
