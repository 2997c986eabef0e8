"""Asking a case's question, and judging the answer. The console, `forjbot check` and the benchmarks all do it here."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from forjbot_chat.checks.cases import Case
from forjbot_chat.exchange import Outcome
from forjbot_chat.rehearsal import rehearse
from forjbot_core.inference.chat import ChatError
from forjbot_core.models import BotConfig
from forjbot_core.providers import chat_model

Verdict = Literal["right", "wrong", "partial", "refused"]

# Accents (the breve of й makes another letter), invisible characters, and Markdown's emphasis.
_IGNORED = re.compile("[\u0300-\u0305\u0307-\u036f\u00ad\u200b-\u200f\u2060\ufeff*`]|(?<!и)\u0306")
_SAME_SIGNS = str.maketrans(dict.fromkeys("‐‒–—−", "-") | dict.fromkeys("«»“”„", '"') | dict.fromkeys("‘’", "'"))
_NUMBER = re.compile(
    r"(?<!\w)(?<!\d[.,])(?<![^\W\d]-)(?P<grouped>[1-9]\d{0,2}(?P<mark>[ .,'])\d{3}(?:(?P=mark)\d{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<cents>\d+))?(?![.,]?\d)"
    r"|(?<!\d)(?<!\d[.,])(?P<whole>\d+)[.,](?P<fraction>\d+)(?![.,]?\d)"
)
_POINT = "\u2396"  # a decimal point, which no full stop or comma of a sentence can be taken for
_FIGURE = re.compile(rf"\d+(?:{_POINT}\d+)?")
_SPACE_BESIDE_A_SIGN = re.compile(r" (?=\W)|(?<=\W) |(?<=\d) (?=\D)|(?<=\D) (?=\d)")


@dataclass(frozen=True)
class Result:
    case: Case
    outcome: Outcome
    verdict: Verdict
    missing: tuple[str, ...]
    forbidden: tuple[str, ...]
    only_in_sources: tuple[str, ...]  # of `must` and `must_not`: what a source holds and the reply does not
    model_error: str = ""  # the bot has a model that gave no reply, so the answer is not the one to be judged

    @property
    def passed(self) -> bool:
        return self.verdict == "right" and not self.model_error


def try_case(bot: BotConfig, case: Case) -> Result:
    outcome = rehearse(bot, case.turns, case.history)
    return judge(case, outcome, model_error=_model_error(bot, outcome))


def judge(case: Case, outcome: Outcome, model_error: str = "") -> Result:
    reply, sources = _plain(outcome.reply), [_plain(source["text"]) for source in outcome.sources]
    phrases = (*case.must, *case.must_not)
    said = [phrase for phrase in phrases if _within(reply, phrase)]
    cited = [phrase for phrase in phrases if phrase not in said and any(_within(text, phrase) for text in sources)]
    by_model = "prompt" in (outcome.trace or {}) and not model_error
    # A source with the right price does not excuse a model that gave another.
    excused = [phrase for phrase in cited if not by_model or _figures(phrase) <= set(_FIGURE.findall(reply))]
    missing = tuple(phrase for phrase in case.must if phrase not in said and phrase not in excused)
    forbidden = tuple(phrase for phrase in case.must_not if phrase in said or phrase in cited)
    verdict = _verdict(case, outcome, missing, forbidden)
    return Result(case, outcome, verdict, missing, forbidden, tuple(cited), model_error)


def holds(text: str, wanted: str) -> bool:
    """Whether `wanted` starts at a word's start in `text`, however either is typed. Numbers match only whole."""
    return _within(_plain(text), wanted)


def _verdict(case: Case, outcome: Outcome, missing: tuple[str, ...], forbidden: tuple[str, ...]) -> Verdict:
    if forbidden or (outcome.sources and not case.answerable):
        return "wrong"
    if not missing:
        # With no model, the rows that follow "I don't know" are only the nearest, whatever they hold.
        only_offers = outcome.admits_ignorance and not outcome.sources and "prompt" not in (outcome.trace or {})
        is_refusal = only_offers if case.must else outcome.unanswered
        return "refused" if case.answerable and is_refusal else "right"
    if len(missing) < len(case.must):
        return "partial"
    return "wrong" if outcome.sources else "refused"


def _model_error(bot: BotConfig, outcome: Outcome) -> str:
    try:
        chat_model(bot)
    except ChatError as error:  # a model that cannot even be set up leaves no trace
        return str(error)
    return (outcome.trace or {}).get("model_error") or ""


def _within(plain: str, wanted: str) -> bool:
    if not (phrase := _plain(wanted)):
        return False
    before = rf"(?<![\d{_POINT}])" if phrase[0].isdigit() else r"(?<![^\W\d_])" if phrase[0].isalpha() else ""
    after = rf"(?![\d{_POINT}])" if phrase[-1].isdigit() else ""
    return re.search(before + re.escape(phrase) + after, plain) is not None


def _figures(phrase: str) -> set[str]:
    """Its numbers, except those of a code such as VS-10017, which a reply need not repeat, and the 00 of 10:00."""
    words = [word for word in _with_plain_numbers(phrase).split() if not re.search(r"[^\W\d_]-?\d|\d-[^\W\d_]", word)]
    return {figure for word in words for figure in _FIGURE.findall(word) if figure != "00"}


def _plain(text: str) -> str:
    return _SPACE_BESIDE_A_SIGN.sub("", " ".join(_with_plain_numbers(text).split()))


def _with_plain_numbers(text: str) -> str:
    folded = unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return _NUMBER.sub(_plain_number, folded.translate(_SAME_SIGNS))


def _plain_number(match: re.Match[str]) -> str:
    whole = re.sub(r"\D", "", match["grouped"] or match["whole"])
    fraction = (match["cents"] or match["fraction"] or "").rstrip("0")
    return f"{whole}{_POINT}{fraction}" if fraction else whole
