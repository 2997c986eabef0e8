"""The reply when no model can write one: the passages and rows that match, or an honest "I do not know"."""

from forjbot_chat.answer.findings import Findings
from forjbot_chat.answer.passages import Passage
from forjbot_chat.answer.quoting import Choice, choose
from forjbot_chat.answer.sources import merged, source_of_passage, source_of_rows
from forjbot_chat.answer.wording import SmallTalk
from forjbot_chat.exchange import Exchange, Outcome
from forjbot_chat.follow_through import thanks_for_a_contact
from forjbot_core.text import Phrase
from rag.retrieve import best_excerpt
from rag.rows.sets import Row, RowSet
from rag.rows.showing import as_lines

_MOST_ROWS = 20
_MOST_NEAREST = 5
_ROWS_FROM_THE_END = 3

_DO_NOT_KNOW = Phrase(
    en="I don't know: I could not find that in my documents.",
    ru="Не знаю: в моих документах этого не нашлось.",
    pt="Não sei: não encontrei isso nos meus documentos.",
)
_CANNOT_ANSWER = Phrase(
    en="I don't know: I cannot answer that right now.",
    ru="Не знаю: сейчас я не могу на это ответить.",
    pt="Não sei: não consigo responder a isso agora.",
)
_NOT_FOUND = Phrase(
    en="I found nothing for “{words}”.",
    ru="По запросу «{words}» ничего не нашлось.",
    pt="Não achei nada para “{words}”.",
)
_NEAREST = Phrase(en="The nearest that I have:", ru="Ближайшее из того, что есть:", pt="O mais próximo que tenho:")
_A_PART = Phrase(
    en="These are {shown} of {count}. Tell me more, and I will narrow them down.",
    ru="Показано {shown} из {count}. Уточните запрос, и я сокращу список.",
    pt="São {shown} de {count}. Dê mais detalhes para eu reduzir a lista.",
)
_CLOSING = Phrase(
    en="Glad to help. Write if you need anything else.",
    ru="Обращайтесь, если понадобится что-то ещё.",
    pt="Às ordens. Escreva se precisar de mais alguma coisa.",
)
_COURTESIES = {
    SmallTalk.GREETING: Phrase(
        en="Hello! How can I help?", ru="Здравствуйте! Чем помочь?", pt="Olá! Como posso ajudar?"
    ),
    SmallTalk.CLOSING: _CLOSING,
    SmallTalk.AGREEMENT: _CLOSING,
    SmallTalk.WORDLESS: Phrase(
        en="I am here. If you have a question, please put it in words.",
        ru="Я на связи. Если есть вопрос, напишите его словами.",
        pt="Estou aqui. Se tiver uma pergunta, escreva com palavras.",
    ),
}


def answer_without_model(
    exchange: Exchange, talk: SmallTalk | None, findings: Findings | None, outcome: Outcome
) -> None:
    bot, language = exchange.bot, outcome.language
    if thanks := thanks_for_a_contact(exchange, language):
        outcome.reply = thanks
        return
    choice = choose(findings) if findings else Choice()
    if choice.quotes:
        _quote(choice, outcome, sends_figures=bot.tool_attach_document_image)
    elif talk:
        outcome.reply = (talk == SmallTalk.GREETING and bot.greeting.strip()) or _COURTESIES[talk].say(language)
    else:
        outcome.reply = bot.do_not_know.strip() or (_DO_NOT_KNOW if findings else _CANNOT_ANSWER).say(language)
        outcome.admits_ignorance = True
        if choice.nearest:  # it is no answer, so it is no source
            outcome.reply += f"\n\n{_NEAREST.say(language)}\n{_lines(choice.nearest, _MOST_NEAREST, language)[0]}"


def _quote(choice: Choice, outcome: Outcome, *, sends_figures: bool) -> None:
    texts, sources, figures = [], [], []
    for quote in choice.quotes:
        if isinstance(piece := quote.piece, Passage):
            text = best_excerpt(piece.chunk, quote.query) if piece.chunk else piece.text
            sources.append(source_of_passage(piece, text))
            figures.append(piece.image_id)
        else:
            text, rows = _lines(piece, _MOST_ROWS, outcome.language)
            sources += source_of_rows(piece.table, rows)
            figures += [row.image_id for row in rows if len(rows) == 1]
        texts.append(text)
    texts += [_NOT_FOUND.say(outcome.language, words=part) for part in choice.not_found]
    outcome.reply, outcome.sources = "\n\n".join(texts), merged(sources)
    outcome.admits_ignorance = bool(choice.not_found)
    if sends_figures:
        outcome.image_ids = list(dict.fromkeys([*outcome.image_ids, *filter(None, figures)]))


def _lines(found: RowSet, most: int, language: str) -> tuple[str, list[Row]]:
    """Of too many rows, both ends: they hold the cheapest and the dearest."""
    rows, count = found.rows, len(found.rows)
    if count > most:
        last = _ROWS_FROM_THE_END if most == _MOST_ROWS else 0
        rows = [*rows[: max(most // 2, _MOST_NEAREST)], *rows[count - last :]]
    lines = [f"• {line}" if count > 1 else line for line in as_lines(found.table, rows)]
    part = _A_PART.say(language, shown=len(rows), count=count) if len(rows) < count else ""
    return "\n".join(filter(None, [found.table.header_line, *lines, part])), rows
