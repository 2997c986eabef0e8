"""The wordings that the rules go by, in English, Russian and Portuguese."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_RU_INFINITIVE = r"\w+(?:ть|ти|ться|чь)\b"
_PT_INFINITIVE = r"\w+[aei]r\b"
_EN_WHY = r"\b(?:over|instead\s+of|rather\s+than|in\s+favou?r\s+of|because|since)\b"
_RU_WHY = r"\b(?:вместо|потому|так\s+как|поскольку)\b"
_PT_WHY = r"\b(?:em\s+vez|ao\s+invés|no\s+lugar|porque|pois|já\s+que)\b"
_COLON = r"\s*(?:[:—–]|-\s)"
_PEOPLE = r"(?:user|team|owner|maintainers?|client|customer|lead|reviewers?|architect|developers?|group|company)"
_EN_COMMAND = (
    r"(?:use|store|keep|log|commit|push|call|import|write|put|edit|expose|return|run|merge|hard-?code|add|send)\b"
)

# A match is the lead-in, and the title is what follows it. An empty match keeps the rest of the sentence as the title.
LEAD_INS = {
    "decision": any_of(
        r"^(?:(?:architectur\w+|design|final|key|team|technical)\s+)?decision(?:\s+made)?" + _COLON,
        rf"^(?:(?:принятое\s+|архитектурное\s+)?решение|decis[ãa]o(?:\s+\w+)?){_COLON}",
        r"\b(?:decided|agreed|opted|chose|chosen)(?:\s+with\s+(?:the\s+)?\w+)?(?:\s+(?:to(?!\s+the\b)|that)\b|\s*:)",
        r"\b(?:the|our|a|key|main)\s+decision\s+(?:is\s+|was\s+(?:made\s+)?)(?:to|that)\b|\b(?:made|took)\s+(?:the|a)\s+decision\s+to\b",
        r"(?=\b(?:decided\s+(?:on|against|not\s+to)|agreed\s+(?:on|not\s+to)|settled\s+on|standardi[sz]ed?\s+on)\b)",
        r"(?=\b(?:opted\s+for|(?:we|team)(?:\s+ha(?:ve|s)|'ve)?\s+(?:chose|chosen|adopted))\b)",
        rf"(?=\b(?:chose|picked(?!\s+up)|selected|went\s+with|going\s+with|we(?:\s+will|'ll|\s+now)\s+use)\b.*{_EN_WHY})",
        r"(?=\b(?:chose|we(?:\s+will|'ll|\s+now)\s+use|we(?:\s+are|'re)\s+going\s+with)\b.*\b(?:for|as)\b)",
        # "Решили проблему" means that it was solved, so a verb or a clause has to follow.
        rf"\b(?:решил[иа]?|решено|договорились|условились|принял[иа]?\s+решение|принято\s+решение)"
        rf"(?:\s*:|,?\s+что\b|(?=\s+(?:\w+\s+){{0,2}}?{_RU_INFINITIVE}))",
        r"(?=\b(?:приняли|принято)\s+решение\s+об?\b)",
        rf"(?=\b(?:выбрал[иа]?|остановились\s+на|будем\s+(?:использовать|хранить))\b.*(?:{_RU_WHY}|\b(?:для|в\s+качестве)\b))",
        r"\b(?:decidi(?:mos|u|ram)?|(?:ficou|foi)\s+(?:decidido|definido|combinado|acordado))\b(?:\s*:|\s+que\b)?",
        r"\b(?:optamos|optei|optou)\s+p(?:or|el[oa]s?)\b|\ba\s+decis[ãa]o\s+(?:foi|é)(?:\s+de)?\b",
        rf"\b(?:combinamos|acordamos|definimos|resolvemos)(?:\s+que\b|(?=\s+{_PT_INFINITIVE}))",
        rf"(?=\b(?:escolhemos|adotamos|padronizamos)\b|\b(?:escolh(?:i|eu)|(?:vamos|passamos\s+a)\s+usar|usaremos)\b.*{_PT_WHY})",
    ),
    "convention": any_of(
        r"^(?:(?:new|team|project|naming|coding|новое|nova|novo)\s+)?"
        r"(?:convention|rule|policy|соглашение|правило|конвенция|договор[её]нность|conven[çc][ãa]o|regra|padrão(?!\W*\d))"
        + _COLON,
        r"\b(?:from\s+now\s+on|going\s+forward|by\s+convention|(?:the|our|new)\s+(?:convention|rule)\s+is(?:\s+(?:to|that))?)\b",
        r"\b(?:established|adopted|introduced|agreed\s+on)\s+(?:a|the)\s+(?:new\s+)?(?:convention|rule)(?:\s+(?:that|to)\b|\s*:)",
        r"^(?:important\s*:\s*|note(?:\s*:|\s+that)\s+)?"
        r"(?=(?:we\s+)?(?:always|never)\s+(?!\w+[^e]ed\b|\w+ing\b|(?:saw|seen|got|had|mind|been|ran|found|thought|the|a"
        r"|nice|good|happy|did|made|took|went|came|knew|was|were|once|before|green|red|true|false|null)\b)\w+(?:[^s\W]|ss)\b)",
        r"^(?=.*\b(?:must|should|shall)\s+(?:always|never)\b|(?:all|every)\b[^;]*\bmust\b(?!\s+have\s+been))",
        rf"^(?=.*\bmust\s+not\s+{_EN_COMMAND}|(?:do\s+not|don't)\s+{_EN_COMMAND}.*\b(?:always|never|instead|directly)\b)",
        r"\b(?:отныне|впредь|с\s+этого\s+момента|с\s+сегодняшнего\s+дня)\b",
        rf"^(?=(?:теперь\s+|мы\s+)?(?:всегда|никогда\s+не)\s+(?:{_RU_INFINITIVE}|\w+(?:ем|ём|им|йте|ите|ьте|й)\b))",
        r"^(?=.*\bдолж(?:ен|н[аоы])\s+всегда\b|.*\b(?:всегда|никогда\s+не)\s+долж(?:ен|н[аоы])\b)",
        rf"^(?=(?:теперь\s+)?(?:вс[ея]|кажд\w+)\b.*\bдолж(?:ен|н[аоы])\b|запрещено\s+{_RU_INFINITIVE}|нельзя\s+\w+ть\b.*\bнапрямую)",
        r"\b(?:a\s+partir\s+de\s+(?:agora|hoje)|de\s+agora\s+em\s+diante|daqui\s+(?:em\s+diante|p(?:a?ra)\s+frente)|por\s+convenção)\b",
        r"^(?=(?:sempre|nunca)\s+(?!(?:que|teve|houve|tinha|era|falha|passa|quebra|funciona|retorna|acontece)\b|\w+(?:ava|ia)\b)"
        r"\w+(?:[aei]r|[ae]|[aei]mos)\b)",
        rf"^(?=.*\b(?:devem?\s+sempre|(?:sempre|nunca)\s+devem?)\b|tod[oa]s?\b(?!.*\b(?:foi|foram)\b).*\bdevem?\b|é\s+proibido\s+{_PT_INFINITIVE})",
    ),
    "preference": any_of(
        r"^(?:(?:user|team)\s+)?(?:preference|предпочтение|prefer[êe]ncia)\s*[:—–]",
        rf"^(?=(?:[^,]*,\s*)?(?:(?:the|our)\s+)?(?:\w+\s+)?(?:{_PEOPLE}|we|i)\s+(?:\w+ly\s+|also\s+|said\s+\w+\s+)?prefers?\b)",
        r"^(?=\w+\s+prefers\b.*\b(?:over|to|rather\s+than)\b)",
        r"^(?=(?:\w+\s+){0,3}(?:предпочита(?:ет|ют|ем|ю)|prefer(?:em?|imos)|prefiro)\b)",
        rf"^(?=(?:the\s+)?{_PEOPLE}\s+(?:asked|asks|wants)\s+(?:\w+\s+){{0,3}}(?:always|never)\b)",
        r"^(?=(?:\w+\s+){1,2}(?:(?:по)?проси(?:т|л[аи]?)|pediu|pede)\s+(?:\w+\s+){0,2}(?:всегда|никогда|sempre|nunca)\b)",
    ),
}
# A change of course is a decision only where it names a technology and gives its reason.
SWITCH = any_of(
    r"^(?:we\s+(?:have\s+)?)?(?:switched|migrated)\b.*\b(?:from|to)\b.*\b(?:because|since)\b",
    rf"^(?:мы\s+)?(?:перешли|переходим|перевели|отказались)\b.*{_RU_WHY}",
    rf"^(?:nós\s+)?(?:migramos|trocamos|substituímos)\b.*{_PT_WHY}",
)
# Each item of the list under one of these is of that type.
HEADINGS = {
    "decision": any_of(
        r"(?:(?:key|design|architectur\w+|technical)\s+)?decisions?(?:\s+(?:made|taken))?",
        r"(?:принятые\s+|ключевые\s+)?решения|decis(?:ões|oes)(?:\s+tomadas)?",
    ),
    "convention": any_of(
        r"(?:new\s+|team\s+)?conventions?|(?:новые\s+)?(?:соглашения|договор[её]нности)|(?:novas\s+)?conven(?:ções|coes)"
    ),
    "preference": any_of(r"(?:user\s+|team\s+)?preferences|предпочтения|prefer[êe]ncias"),
}
NOT_SETTLED = any_of(
    r"\?\W*$",
    r"\b(?:not|n't|never|nothing|nobody|no\s+one)\s+(?:\w+\s+){0,2}(?:decided|agreed|chosen|settled)\b|n't\s+(?:\w+\s+)?(?:decided|agreed)",
    r"\b(?:could|would|should|might|needs?\s+to|has\s+to|yet\s+to)\s+(?:\w+\s+){1,2}(?:decided|agreed|chosen|opted)\b",
    r"\b(?:maybe|perhaps|might|probably|whether|considering|for\s+now|for\s+the\s+moment|temporar(?:y\s+\w*(?:fix|hack|workaround)|ily))\b",
    r"\b(?:(?:for|in)\s+this\s+(?:task|pr|run|commit|ticket|change|session)|this\s+time|tomorrow|tbd|next\s+(?:week|sprint))\b",
    # In Portuguese, "todo" means "every".
    r"\blater\s*(?:[.,;!]|$)|\btodo\s*:|^(?:if|once)\b",
    r"(?:^|[:—–]\s*)(?:none|n/a|pending|nothing|no\s+new|нет|nenhuma)\b",
    r"\bне\s+(?:\w+\s+)?(?:решил|решено|договорил|выбрал|принял|принято)",
    r"\b(?:возможно|может\s+быть|наверное|пока|временно|завтра|позже|на\s+этот\s+раз|в\s+этой\s+задаче)\b|^если\b",
    r"\b(?:n[ãa]o|nada)\s+(?:\w+\s+)?(?:decidi|escolhe|defini|optamos)",
    r"\b(?:talvez|provavelmente|por\s+enquanto|por\s+ora|temporariamente|amanhã|mais\s+tarde|desta\s+vez|nesta\s+tarefa)\b",
)
# A report of work done, even when "decided". In "deleted users are kept" the first word is no verb.
CHORE = any_of(
    r"^(?!\w+ed\s+\w+\s+(?:are|is|must|stay|go)\b|fixed[\s-](?:window|point|size|width|rate)\b)"
    r"(?:\w+ly\s+|just\s+|also\s+)?(?:fix(?:ed)?|re-?ran|re-?run|ran|restart(?:ed)?|renamed?|bump(?:ed)?|revert(?:ed)?"
    r"|rebased?|reformat(?:ted)?|clean(?:ed)?\s+up|tid(?:y|ied)|corrected|updated|added|removed|deleted|refactored|merged"
    r"|implemented|wrote|created|tested|checked|verified|upgraded|increased|investigated?|look\s+(?:at|into)"
    r"|take\s+a\s+(?:break|look)|call\s+it|start\s+with|postpone|wait(?!.*\d)|meet"
    r"|(?:add|write)\s+(?:a|an|one|another)\s+(?:\w+\s+)?(?:test|comment|log)|(?:update|remove|delete)\s+(?:the|an?)\s+"
    r"(?:readme|changelog|comment|unused))\b",
    r"^(?:(?:исправ|поправ|почин|перезапуст|откат|почист|посмотр|отлож)(?:ить|еть|ил[аи]?|лен[аоы]?)|переименова(?:ть|л[аи]?)"
    r"|(?:обнов|добав|удал|увелич|уменьш|провер)(?:ил[аи]?|л?[её]н[аоы]?)|(?:запусти|написа|реализова|убра|сдела)л[аи]?)\b",
    r"^(?:corrig(?:ir|i|imos|id[oa])|renome(?:ar|ei|amos)|reinici(?:ar|ei)|reverter|adiar|atualiz(?:ei|amos|ad[oa])"
    r"|adicion(?:ei|amos|ad[oa])|removi|rodei|implementei|criei|escrevi)\b",
    r"\b(?:typos?|опечатк\w+|erros?\s+de\s+digitação)\b",
    r"^(?:all\s+)?(?:the\s+)?(?:\d+\s+)?tests\s+(?:now\s+)?(?:pass|are\s+green)",
)
# Settled, but about this task or this week only.
ONE_OFF = any_of(
    r"^(?:i(?:\s+will|'ll)|(?:ship|release|deploy|merge|do|keep|leave|skip|close)\s+(?:it|this|that|them))\b",
    r"\b(?:option\s+\w|as\s+(?:it\s+)?(?:is|was)|looks?\s+(?:good|fine)|was\s+(?:failing|already)|not\s+to\s+touch)\b",
    r"\b(?:(?:a|the|existing)\s+(?:helper|variable|comment)|the\s+diff|here|keep\s+going|more\s+tests|(?:that|this)\s+test)\b",
    r"^(?:discuss|talk|ask|conversar|discutir)\b",
    r"\b(?:today|tonight|on\s+(?:mon|tues|wednes|thurs|fri)day|should\s+(?:now\s+)?pass)\b",
    r"\b(?:созвониться|встретиться|обсудить|начать\s+с|не\s+трогать|как\s+есть|должны\s+пройти|сегодня)\b",
    r"\b(?:novamente|de\s+novo|come[çc]ar\s+p\w+|não\s+mexer|como\s+está|devem\s+passar\s+agora|hoje)\b",
)
# One person's choice is usually about how to do the task at hand...
ALONE = any_of(
    r"(?:^|\bi\s+|\bi've\s+|\bi\s+have\s+|\band\s+|^also\s+)(?:also\s+)?(?:decided|chose|chosen|opted|picked|selected|went|going)\b",
    r"\b(?:решила?|выбрала?|приняла?\s+решение|decidi|optei|escolhi)\b",
)
# ...unless it names a technology, reaches further, or is weighed against an alternative or given a reason.
FAR_REACHING = any_of(
    r"\b(?:all|every|always|never|adopt|standardi[sz]e|store|version|encrypt|cache|(?:use|keep)(?!\s+(?:a|an|the|it|this)\b))\b",
    r"\b(?:decided|решила?|decidi)\b.*(?:" + "|".join((_EN_WHY, _RU_WHY, _PT_WHY)) + ")",
    r"\bchose\s+(?!(?:a|an|the|to|not)\b)\w+\s+(?:over|for|as)\b",
    r"\b(?:вс[её]х?|всегда|никогда|кажд\w+|хранить|использовать|перейти|отказаться)\b",
    r"\b(?:tod[oa]s?|sempre|nunca|cada|armazenar|guardar|adotar|usar(?!\s+uma?\b))\b",
)
# What comes before the lead-in. In "the bug where the router decided to…" it is not the team that decides.
NOT_THE_TEAM = any_of(
    r"\b(?:where|which|why|when|who|if|когда|где|почему|котор\w+|onde|quando|em\s+que)\b[^,;:]*(?<!\bwe\s)(?<!\bмы\s)$",
    rf"^the\s+(?!{_PEOPLE}\b)\w+\s+$",
)
# A rule that is only quoted, as from an error message.
REPORTED = any_of(
    r"\b(?:complain\w*|says?|said|warn(?:s|ed))\s+that\b|^(?:the\s+)?(?:bug|error)\b\s*:",
    r"[\"“«][^\"”»]*\b(?:must|долж\w+|deve)\b",
)
REASON = any_of(r",?\s+(?:because|since|so\s+that|потому\s+что|так\s+как|поскольку|чтобы|porque|pois|já\s+que)\b")
EXPLANATION = any_of(
    r"^(?:because|(?:the\s+)?reason|rationale|why|this\s+way"
    r"|(?:this|it|that)\s+(?:avoids|keeps|lets|gives|replaces|means|prevents|allows|makes|supports)"
    r"|потому|причина|так\s+как|это\s+(?:позволяет|да[её]т|заменяет)|porque|motivo|razão|isso\s+(?:evita|permite|substitui))\b"
)
CREDENTIAL = any_of(r"\b(?:passwords?|tokens?|keys?|secrets?|парол\w+|токен\w*|ключ\w*|senha|chave)\b")
