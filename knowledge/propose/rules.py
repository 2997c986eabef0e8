"""Cautious rules: a sentence is suggested only where it says outright that it is a decision, a rule or a preference."""

import re
from collections.abc import Iterator

from knowledge.files.record import Draft, make_draft
from knowledge.propose import cues
from knowledge.text.markdown import clip, without_code
from knowledge.text.names import names_in
from knowledge.text.secrets import REMOVED
from knowledge.text.words import content_words

MAX_TITLE = 100
MAX_SENTENCE = 1200

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!т\.[ек]\.)\s+")
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?:])[ \t]*\n[ \t]*(?=[a-zа-яà-ú])")
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
_MARKUP = re.compile(r"^\s*(?:[-*•>#]+|\d+[.)])\s+|\*\*")


def suggest_from(summary: str) -> list[Draft]:
    sentences = list(_sentences(summary))
    drafts = []
    for (sentence, listed_as), (following, _) in zip(sentences, [*sentences[1:], ("", None)], strict=False):
        if len(sentence) <= MAX_SENTENCE and (found := _statement(sentence, listed_as)):
            body = f"{sentence} {following[:MAX_SENTENCE]}" if cues.EXPLANATION.match(following) else sentence
            drafts.append(make_draft(found[0], _title(found[1]), body))
    return drafts


def is_routine(draft: Draft) -> bool:
    """For what an agent or a model proposes: a report of work done, with no decision or rule in it."""
    return bool(cues.CHORE.search(draft.title)) and not suggest_from(draft.body)


def _sentences(summary: str) -> Iterator[tuple[str, str | None]]:
    """Each sentence and, if it opens an item under a heading such as "Decisions:", that heading's type."""
    heading = None
    for line in _WRAPPED_LINE.sub(" ", without_code(summary).replace("’", "'")).splitlines():
        if not (text := _MARKUP.sub("", line).strip()):
            continue
        if not _BULLET.match(line) or text.endswith(":"):
            heading = next((name for name, cue in cues.HEADINGS.items() if cue.fullmatch(text.rstrip(": "))), None)
            listed_as = None
        else:
            listed_as = heading
        for position, sentence in enumerate(_SENTENCE_END.split(text)):
            yield sentence, None if position else listed_as


def _statement(sentence: str, listed_as: str | None) -> tuple[str, str] | None:
    """The sentence's type, and the part of it that states the matter."""
    claim = cues.REASON.split(sentence)[0]
    if cues.NOT_SETTLED.search(claim) or sentence.endswith("?"):
        return None
    for type_name, lead_in in cues.LEAD_INS.items():
        match = lead_in.search(sentence)
        if not match or cues.NOT_THE_TEAM.search(sentence[: match.start()]):
            continue
        matter = sentence[match.end() :].strip(" ,:—–")
        if type_name == "convention" and len(content_words(matter)) < 2:
            matter = sentence[: match.start()]  # "... from now on."
        if type_name == "convention" and not match[0] and cues.REPORTED.search(claim):
            continue
        if type_name == "decision" and not listed_as and _is_a_working_choice(sentence, claim):
            continue
        if _lasts(matter, least_words=1 if match[0] else 2):
            return type_name, matter
    if listed_as or (cues.SWITCH.match(sentence) and names_in(claim)):
        return (listed_as or "decision", sentence) if _lasts(sentence, least_words=2) else None
    return None


def _is_a_working_choice(sentence: str, claim: str) -> bool:
    by_the_team = re.search(r"(?i)\b(?:we|team)\b", claim)
    weighty = by_the_team or names_in(claim) or cues.FAR_REACHING.search(sentence)
    return bool(cues.ALONE.search(claim)) and not weighty


def _lasts(matter: str, least_words: int) -> bool:
    if REMOVED in matter:  # "the admin password is …" says nothing once the password is gone
        matter, least_words = cues.CREDENTIAL.sub("", matter.replace(REMOVED, "")), 2
    point = cues.REASON.split(matter)[0]
    return len(content_words(matter)) >= least_words and not (cues.CHORE.search(point) or cues.ONE_OFF.search(point))


def _title(matter: str) -> str:
    title = re.split(r";\s", cues.REASON.split(matter)[0])[0].strip(" .,;:!") or matter
    first = title.split()[0]
    return clip(title[0].upper() + title[1:] if first.isalpha() and first.islower() else title, MAX_TITLE)
