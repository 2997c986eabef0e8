"""Finds the tool syntax that a model wrote into its text, whole, cut off or malformed."""

import re
from collections.abc import Collection

from forjbot_core.inference.chat_types import ToolCall
from forjbot_core.inference.tool_calls import ARGUMENT_KEYS, NAME_KEYS, bracket_end, read_calls

_MOST_WRAPPERS = 4

_TOOL_WORD = r"(?:\w+:)?(?:tool|function)[_-]?(?:call|use|code|response|result|output|request)s?"
# These hold nothing but tool syntax. A bare <tools> may be a person's XML, so it counts only before data.
_BLOCK = re.compile(
    rf"<(?P<tag>{_TOOL_WORD}|invoke(?= name=)|tools?(?=>\s*(?:[{{\[]|</|\Z)))(?:\s[^<>\n]{{0,80}})?>"
    rf"|<(?P<named>function)=|(?P<fence>```){_TOOL_WORD}\b",
    re.IGNORECASE,
)
_STRAY_CLOSING = re.compile(rf"</(?:{_TOOL_WORD}|(?P<plain>tools?))>", re.IGNORECASE)
# A model's special tokens, after which it writes only calls.
_MARKER = re.compile(
    r"\[TOOL_(?:CALLS|REQUEST|RESULTS)\]|<[|｜](?:python_tag|tool|DSML|channel\|>commentary to=)"
    rf"|\[(?:tools?|{_TOOL_WORD})\](?=\s*\Z)"
)
_CUT_MARKERS = ("<tools>", "<tool_calls>", "<tool_response>", "<function_calls>", "<|python_tag|>", "[TOOL_CALLS]")
# Anything else is a wrapper only if it holds nothing but calls.
_WRAPPER = re.compile(r"<(?P<tag>[A-Za-z][\w:-]{0,40})>|(?P<ticks>```|`(?!`))(?:(?<=```)[a-z]+\b)?|\[")
_UNFINISHED_TOKEN = re.compile(r"(?:<[^<>\n]{0,120}|<\|channel\|>[\w ]{0,14}|\[\w{0,14}|`+\w{0,20})?\Z")
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,;]*")

_OBJECT = re.compile(r"""\{\s*["']?[\w-]+["']?\s*:""")
_OBJECT_SO_FAR = re.compile(r"""\{\s*["']?[\w-]*["']?\s*\Z""")
_EMPTY_SO_FAR = re.compile(r"""\{\s*["']\w*(?:["']\s*(?::\s*[\[{\s]*["']?)?)?\Z""")
_NAME = rf"""["']?\b(?:{"|".join(NAME_KEYS)})["']?\s*:\s*["']?(?:functions\.)?"""
_NAMED = re.compile(rf"{_NAME}([\w.-]+)")
_ENVELOPE = r"""\{\s*(?:["']?(?:id|type|index)["']?\s*:\s*[\w"'-]+\s*,\s*|["']?function["']?\s*:\s*\{\s*)*"""
# An unknown name needs a call's shape. A product has "parameters" too, so with those it needs a function's name.
_SHAPED_AS_CALL = re.compile(
    rf"""{_ENVELOPE}(?:["']?(?:tool_calls?|function_call)["']?\s*:"""
    rf"""|{_NAME}[A-Za-z][\w.-]*["']?\s*,?\s*["']?arguments["']?\s*(?::\s*(?:["']?\{{|\Z)|\Z)"""
    rf"""|{_NAME}[a-z]+_\w*["']?\s*,?\s*["']?(?:(?:{"|".join(ARGUMENT_KEYS)})\b|\w*\Z)"""
    rf"""|["']?arguments["']?\s*:\s*\{{.*\}}\s*,\s*{_NAME}[\w.-]+["']?\s*\}}\Z)""",
    re.DOTALL,
)
_ARGUMENTS = re.compile(r"(?P<round>\()(?P<keyword>\s*(?:\w+\s*[=:]|\{|\)))?|:?\s*\{")
_ARGUMENTS_SO_FAR = re.compile(r"(?:\(\s*\w*\s*|:?\s*)\Z")


def split_text_calls(text: str, names: Collection[str]) -> tuple[str, list[ToolCall]]:
    """The text without tool syntax, and the well-formed calls in it. `names` are those known to be tools."""
    return _Scanner(text, names, whole=True).split()


def settled_text(beginning: str, names: Collection[str]) -> str:
    """What `split_text_calls` will keep of this beginning, however the text goes on."""
    return _Scanner(beginning, names, whole=False).split()[0]


class _Undecided(Exception):
    """Only more text can tell."""


class _Scanner:
    """Each `_…_end` gives the end of the tool syntax that begins at a position, or None if it is ordinary text."""

    def __init__(self, text: str, names: Collection[str], whole: bool) -> None:
        self._text, self._names, self._whole = text, names, whole
        self._kept = ""
        name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        self._name = re.compile(rf"(?<![\w.])(?:functions\.)?(?:{name})(?!\w)")
        self._start = re.compile(rf"[<\[{{`]|{self._name.pattern}|(?<![\w.])[\w.-]+\Z")

    def split(self) -> tuple[str, list[ToolCall]]:
        text, position = self._text, 0
        calls: list[ToolCall] = []
        while found := self._start.search(text, position):
            start = found.start()
            self._kept += text[position:start]
            try:
                end = self._syntax_end(start, 0)
            except _Undecided:
                return self._kept.strip(), calls
            if end is None:
                position = self._ordinary_end(start)
                self._kept += text[start:position]
            else:
                calls += read_calls(text[start:end], self._names)
                gap = {"\n": " \t\r\n", " ": " "}.get(self._kept[-1:], "")  # leaves no hole where it stood
                position = len(text) - len(text[end:].lstrip(gap))
        return (self._kept + text[position:]).strip(), calls

    def _wait_if(self, unsure: object) -> None:
        if unsure and not self._whole:
            raise _Undecided

    def _ordinary_end(self, start: int) -> int:
        if _OBJECT.match(self._text, start):  # what is inside a person's JSON is data
            end, closed = bracket_end(self._text, start)
            return end if closed else start + 1
        return start + (3 if self._text.startswith("```", start) else 1)

    def _syntax_end(self, start: int, depth: int) -> int | None:
        text = self._text
        rest = text[start : start + 80]
        self._wait_if(_UNFINISHED_TOKEN.match(text, start))
        self._wait_if(any(f"functions.{name}".startswith(rest) or name.startswith(rest) for name in self._names))
        if text.startswith("{", start):
            return self._object_end(start)
        if name := self._name.match(text, start):
            return self._function_end(name)
        if self._is_quoted_tag(start):
            return None
        if _MARKER.match(text, start) or (len(rest) > 2 and any(mark.startswith(rest) for mark in _CUT_MARKERS)):
            self._wait_if(True)
            return len(text)
        if block := _BLOCK.match(text, start):
            return self._block_end(block)
        if closing := _STRAY_CLOSING.match(text, start):
            return None if closing["plain"] and f"<{closing['plain']}" in self._kept else closing.end()
        wrapper = _WRAPPER.match(text, start)
        return self._wrapper_end(wrapper, depth) if wrapper and depth < _MOST_WRAPPERS else None

    def _is_quoted_tag(self, start: int) -> bool:
        """As in "models write `<tool_call>` first"."""
        if self._text[start - 1 : start] != "`":
            return False
        tag = re.compile(r"[<\[][^\s>\]]*[>\]](`|\Z)").match(self._text, start)
        self._wait_if(tag and not tag[1])
        return bool(tag and tag[1])

    def _block_end(self, block: re.Match[str]) -> int:
        closing = block["fence"] or f"</{block['tag'] or block['named']}>"
        if found := re.compile(re.escape(closing), re.IGNORECASE).search(self._text, block.end()):
            return found.end()
        self._wait_if(True)
        # The closing was forgotten, or cut off. Words after a whole object are the answer.
        start = self._after(_SPACE, block.end())
        end, closed = bracket_end(self._text, start) if self._text.startswith("{", start) else (0, False)
        return end if closed and self._text[end:].lstrip()[:1] != "<" else len(self._text)

    def _wrapper_end(self, wrapper: re.Match[str], depth: int) -> int | None:
        ticks = wrapper["ticks"]
        if ticks and (self._kept if ticks == "```" else self._kept.rpartition("\n")[2]).count(ticks) % 2:
            return None  # it closes ordinary code
        closing = ticks or (f"</{wrapper['tag']}>" if wrapper["tag"] else "]")
        end = self._syntax_end(self._after(_SPACE, wrapper.end()), depth + 1)
        while end is not None:
            position = self._after(_SEPARATOR, end)
            if self._text.startswith(closing, position):
                return position + len(closing)
            if closing.startswith(self._text[position:]):
                self._wait_if(True)
                return len(self._text)
            end = self._syntax_end(position, depth + 1)
        return None

    def _object_end(self, start: int) -> int | None:
        text = self._text
        self._wait_if(_OBJECT_SO_FAR.match(text, start))
        if _EMPTY_SO_FAR.match(text, start) or (text[start:] == "{" and text[start - 1 : start] in "\n["):
            self._wait_if(True)
            return len(text)
        if not _OBJECT.match(text, start):
            return None
        end = self._brackets_end(start)
        source = text[start:end]
        if _SHAPED_AS_CALL.match(source) or self._names_a_tool(source):
            return self._with_extra_braces(end)
        return None

    def _names_a_tool(self, source: str) -> bool:
        if source[1:].partition(":")[0].strip().strip("\"'") in self._names:
            return True
        return any(
            name.startswith(named[1]) if named.end() == len(source) else name == named[1]
            for named in _NAMED.finditer(source)
            for name in self._names
        )

    def _function_end(self, name: re.Match[str]) -> int | None:
        self._wait_if(_ARGUMENTS_SO_FAR.match(self._text, name.end()))
        arguments = _ARGUMENTS.match(self._text, name.end())
        if arguments is None:
            return None
        if not arguments["round"]:
            return self._brackets_end(arguments.end() - 1)
        begins_line = not self._text[: name.start()].rpartition("\n")[2].strip(" \t[`")
        return self._brackets_end(name.end()) if arguments["keyword"] or begins_line else None

    def _brackets_end(self, start: int) -> int:
        end, closed = bracket_end(self._text, start)
        self._wait_if(not closed and end == len(self._text))
        return end

    def _with_extra_braces(self, end: int) -> int:
        end = self._after(re.compile(r"\}*"), end)
        self._wait_if(end == len(self._text))
        return end

    def _after(self, filler: re.Pattern[str], position: int) -> int:
        found = filler.match(self._text, position)
        return found.end() if found else position
