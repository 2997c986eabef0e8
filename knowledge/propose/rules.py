"""Cautious rules: a sentence is suggested only where it says outright that it is a decision, a rule or a preference."""

import re

from knowledge.files.record import Draft, make_draft
from knowledge.text.markdown import clip, without_code
from knowledge.text.secrets import REMOVED
from knowledge.text.words import content_words

MAX_TITLE = 100
MAX_SENTENCE = 1200


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_RU_INFINITIVE = r"\w+(?:ть|ти|ться|чь)\b"
# A match is the lead-in, and the title is what follows it. An empty match keeps the whole sentence as the title.
_LEAD_INS = {
    "decision": _any_of(
        r"^(?:(?:architectur\w+|design|final|key)\s+)?decision\s*[:—–]",
        r"^(?:принятое\s+|архитектурное\s+)?решение\s*[:—–]|^decis[ãa]o\s*[:—–]",
        r"\b(?:decided|agreed|opted|chose|chosen)\s+(?:to|that)\b|\bdecided\s*:|\b(?:the|our)\s+decision\s+(?:is|was)\s+to\b",
        r"(?=\b(?:decided\s+(?:on|against|not\s+to)|agreed\s+(?:on|not\s+to)|settled\s+on|standardi[sz]ed?\s+on)\b)",
        r"(?=\b(?:opted\s+for|we(?:\s+have|'ve)?\s+(?:chose|chosen|adopted))\b)",
        r"(?=\b(?:chose|picked|went\s+with|(?:we\s+will|we'll)\s+use)\b.*\b(?:over|instead\s+of|rather\s+than|because)\b)",
        # "Решили проблему" means that it was solved, so a verb or a clause has to follow.
        rf"\b(?:решил[иа]?|решено|договорились|условились|принял[иа]?\s+решение|принято\s+решение)"
        rf"(?:\s*:|,?\s+что\b|(?=\s+(?:\w+\s+){{0,2}}?{_RU_INFINITIVE}))",
        r"(?=\b(?:выбрали|остановились\s+на|будем\s+использовать)\b.*\b(?:вместо|потому|так\s+как|поскольку|для|в\s+качестве)\b)",
        r"\b(?:decidi(?:mos|u)?|(?:ficou|foi)\s+(?:decidido|definido|combinado|acordado))\b(?:\s*:|\s+que\b)?",
        r"\b(?:optamos|optei|optou)\s+p(?:or|el[oa]s?)\b|\b(?:combinamos|acordamos|definimos)\s+que\b",
        r"(?=\b(?:escolhemos|adotamos|padronizamos)\b|\bvamos\s+usar\b.*\b(?:em\s+vez|porque|no\s+lugar)\b)",
    ),
    "convention": _any_of(
        r"^(?:(?:new|team|project|naming|новое|nova)\s+)?"
        r"(?:convention|rule|policy|соглашение|правило|конвенция|договор[её]нность|conven[çc][ãa]o|regra|padrão)\s*[:—–]",
        r"\b(?:from\s+now\s+on|going\s+forward|by\s+convention|(?:the|our)\s+(?:convention|rule)\s+is(?:\s+(?:to|that))?)\b",
        r"^(?=(?:we\s+)?(?:always|never)\s+(?!\w+[^e]ed\b|\w+ing\b|(?:saw|seen|got|had|mind|been|ran|found|thought|the|a)\b)\w+[^s\W]\b)",
        r"^(?=.*\b(?:must|should|shall)\s+(?:always|never)\b|(?:all|every)\b.*\bmust\b)",
        r"\b(?:отныне|впредь|с\s+этого\s+момента|с\s+сегодняшнего\s+дня)\b",
        rf"^(?=(?:теперь\s+|мы\s+)?(?:всегда|никогда\s+не)\s+(?:{_RU_INFINITIVE}|\w+(?:ем|ём|им|йте|ите|й)\b))",
        r"^(?=.*\bдолж(?:ен|н[аоы])\s+всегда\b|.*\b(?:всегда|никогда\s+не)\s+долж(?:ен|н[аоы])\b|вс[ея]\b.*\bдолжн[аоы]\b)",
        r"\b(?:a\s+partir\s+de\s+(?:agora|hoje)|de\s+agora\s+em\s+diante|daqui\s+(?:em\s+diante|p(?:a?ra)\s+frente)|por\s+convenção)\b",
        r"^(?=(?:sempre|nunca)\s+(?!que\b|teve\b|houve\b|\w+(?:ava|ia)\b)\w+(?:[aei]r|[ae]|[aei]mos)\b)",
        r"^(?=.*\b(?:devem?\s+sempre|(?:sempre|nunca)\s+devem?)\b|tod[oa]s?\b.*\bdevem?\b)",
    ),
    "preference": _any_of(
        r"^(?:preference|предпочтение|prefer[êe]ncia)\s*[:—–]",
        r"^(?=.*\b(?:user|team|owner|maintainers?|client|customer|we|i)\s+prefers?\b)",
        r"^(?=.*\b(?:предпочита(?:ет|ют|ем|ю)|prefer(?:em?|imos)|prefiro)\b)",
    ),
}
_NOT_SETTLED = _any_of(
    r"\?\W*$",
    r"\b(?:not|n't|never|nothing|nobody|no\s+one)\s+(?:\w+\s+){0,2}(?:decided|agreed|chosen|settled)\b|n't\s+(?:\w+\s+)?(?:decided|agreed)",
    r"\b(?:maybe|perhaps|might|probably|whether|considering|for\s+now|for\s+the\s+moment|temporar(?:y\s+\w*(?:fix|hack|workaround)|ily))\b",
    r"\b(?:for\s+this\s+(?:task|pr|run|commit|ticket)|this\s+time|tomorrow|later|tbd|todo)\b|^(?:if|once)\b",
    r"[:—–]\s*(?:none|n/a|pending|нет|nenhuma)\b",
    r"\bне\s+(?:\w+\s+)?(?:решил|решено|договорил|выбрал|принял|принято)",
    r"\b(?:возможно|может\s+быть|наверное|пока|временно|завтра|позже|на\s+этот\s+раз)\b|^если\b",
    r"\b(?:n[ãa]o|nada)\s+(?:\w+\s+)?(?:decidi|escolhe|defini|optamos)",
    r"\b(?:talvez|provavelmente|por\s+enquanto|por\s+ora|temporariamente|amanhã|mais\s+tarde|desta\s+vez)\b",
)
# Things one does once, even when "decided".
_CHORE = _any_of(
    r"^(?:\w+ly\s+|just\s+|also\s+)?(?:fix(?:ed)?|re-?ran|re-?run|ran|restart(?:ed)?|renamed?|bump(?:ed)?|revert(?:ed)?"
    r"|rebased?|reformat(?:ted)?|clean(?:ed)?\s+up|tid(?:y|ied)|corrected|updated|added|removed|deleted|refactored|merged"
    r"|investigate|look\s+(?:at|into)|take\s+a\s+(?:break|look)|call\s+it|start\s+with|postpone|wait|meet"
    r"|(?:add|write)\s+(?:a|an|one|another)\s+(?:\w+\s+)?(?:test|comment|log)|(?:update|remove|delete)\s+(?:the|an?)\s+"
    r"(?:readme|changelog|comment|unused))\b",
    r"^(?:(?:исправ|поправ|почин|перезапуст|откат|почист|посмотр|отлож)(?:ить|еть|ил[аи]?|лен[аоы]?)|переименова(?:ть|л[аи]?)"
    r"|(?:обнов|добав|удал)(?:ил[аи]?|л[её]н[аоы]?)|запустил[аи]?)\b",
    r"^(?:corrig(?:ir|i|imos|id[oa])|renome(?:ar|ei|amos)|reinici(?:ar|ei)|reverter|adiar|atualiz(?:ei|amos|ad[oa])"
    r"|adicion(?:ei|amos|ad[oa])|removi|rodei)\b",
    r"\b(?:typos?|опечатк\w+|erros?\s+de\s+digitação)\b",
    r"^(?:all\s+)?(?:the\s+)?tests\s+(?:now\s+)?(?:pass|are\s+green)",
)
# In "the bug where the router decided to…" it is not the team that decides.
_ABOUT_A_PROGRAM = _any_of(r"\b(?:where|which|why|when|когда|где|почему|котор\w+|onde|quando|em\s+que)\b[^,;:]*$")
_REASON = _any_of(r",?\s+(?:because|since|so\s+that|потому\s+что|так\s+как|поскольку|чтобы|porque|pois|já\s+que)\b")
_EXPLANATION = _any_of(
    r"^(?:because|(?:the\s+)?reason|rationale|why|this\s+(?:way|avoids|keeps|lets|gives|replaces|means)|it\s+replaces"
    r"|потому|причина|так\s+как|это\s+(?:позволяет|да[её]т|заменяет)|porque|motivo|razão|isso\s+(?:evita|permite|substitui))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!т\.[ек]\.)\s+|\n")
_WRAPPED_LINE = re.compile(r"(?<=[^\s.!?:])[ \t]*\n[ \t]*(?=[a-zа-яà-ú])")


def suggest_from(summary: str) -> list[Draft]:
    pieces = _SENTENCE_END.split(_WRAPPED_LINE.sub(" ", without_code(summary)))
    sentences = [text for piece in pieces if (text := re.sub(r"^\s*(?:[-*•>#]+|\d+[.)])\s+|\*\*", "", piece).strip())]
    drafts = []
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        if len(sentence) <= MAX_SENTENCE and (found := _statement(sentence)):
            body = f"{sentence} {following[:MAX_SENTENCE]}" if _EXPLANATION.match(following) else sentence
            drafts.append(make_draft(found[0], _title(found[1]), body))
    return drafts


def is_routine(draft: Draft) -> bool:
    """For what an agent or a model proposes: a report of work done, with no decision or rule in it."""
    return bool(_CHORE.search(draft.title)) and not suggest_from(draft.body)


def _statement(sentence: str) -> tuple[str, str] | None:
    """The sentence's type, and the part of it that states the matter."""
    if _NOT_SETTLED.search(_REASON.split(sentence)[0]) or sentence.endswith("?"):
        return None
    for type_name, lead_in in _LEAD_INS.items():
        match = lead_in.search(sentence)
        if not match or _ABOUT_A_PROGRAM.search(sentence[: match.start()]):
            continue
        matter = sentence[match.end() :].strip(" ,:—–")
        if type_name == "convention" and len(content_words(matter)) < 2:
            matter = sentence[: match.start()]  # "... from now on."
        substance = content_words(matter.replace(REMOVED, ""))
        if substance and not _CHORE.search(matter) and (match[0] or len(substance) > 1):
            return type_name, matter
    return None


def _title(matter: str) -> str:
    title = re.split(r";\s", _REASON.split(matter)[0])[0].strip(" .,;:!") or matter
    first = title.split()[0]
    return clip(title[0].upper() + title[1:] if first.isalpha() and first.islower() else title, MAX_TITLE)
