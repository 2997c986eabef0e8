"""Removes the reasoning that models write into their answers."""

import re

_NAMES = "think|thinking|thought|reasoning|seed:think"
_OPEN = rf"(?:<(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
_CLOSE = rf"(?:</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>)"
_MARK = re.compile(rf"(?P<open>{_OPEN})|{_CLOSE}", re.IGNORECASE)


def strip_reasoning(text: str) -> str:
    kept: list[str] = []
    position, inside, closed_before = 0, False, False
    for mark in _MARK.finditer(text):
        if not inside and _is_quoted(mark):
            continue
        if not inside:
            kept.append(text[position : mark.start()])
        if not mark["open"]:
            if not inside and not closed_before:
                kept.clear()  # the chat template opened the block, in the prompt
            closed_before = True
        inside, position = bool(mark["open"]), mark.end()
    if not inside:
        kept.append(text[position:])
    return "".join(kept).strip()


def without_marks(text: str) -> str:
    return _MARK.sub("", text).strip()


def has_reasoning_mark(text: str) -> bool:
    return _MARK.search(text) is not None


def began_inside_reasoning(text: str) -> bool:
    first = _MARK.search(text)
    return first is not None and not first["open"] and not _is_quoted(first)


def _is_quoted(mark: re.Match[str]) -> bool:
    """Between backticks, the answer is talking about the tag."""
    return mark.string.endswith("`", 0, mark.start()) and mark.string.startswith("`", mark.end())
