"""With no model: choosing the passages and rows that can stand as the reply."""

from dataclasses import dataclass, field

from forjbot_chat.answer.coverage import Asked, Word
from forjbot_chat.answer.findings import Finding, Findings
from forjbot_chat.answer.passages import Passage
from forjbot_chat.answer.wording import search_terms
from forjbot_core.language.detection import language_of, languages_differ
from forjbot_core.search import SearchQuery
from rag.rows.sets import RowSet

_PASSAGES_TRIED = 8
_CARRIED_BONUS = 0.3
_OTHER_LANGUAGE_COST = 0.2
_USUAL_CLOSENESS = 0.4
_ENOUGH = 1.0
_PARAPHRASE = 0.6


@dataclass(frozen=True)
class Quote:
    piece: Passage | RowSet
    query: SearchQuery
    score: float
    terms: set[str]  # of the question, those that it accounts for
    lacking: list[Word]
    answers: bool

    @property
    def key(self) -> object:
        return self.piece.key if isinstance(self.piece, Passage) else tuple(row.id for row in self.piece.rows)


@dataclass(frozen=True)
class Choice:
    quotes: list[Quote] = field(default_factory=list)
    not_found: list[str] = field(default_factory=list)  # the words, or the parts, that nothing answers
    nearest: RowSet | None = None  # rows that match the rest of the question


def choose(findings: Findings) -> Choice:
    language = findings.language
    whole = _candidates(findings.whole, language)
    best = _answer(whole)
    quotes = [best] if best else []
    unanswered = []
    if findings.parts and not (best and not best.lacking and _holds_the_numbers(best)):
        by_part = [(part, _answer(_candidates(part, language))) for part in findings.parts]
        answers = [quote for _, quote in by_part if quote]
        if answers and not (best and all(quote.score < best.score for quote in answers)):
            quotes = answers
        else:
            quotes += [quote for quote in answers if best and quote.terms - best.terms]
        held = set().union(*(quote.terms for quote in quotes))
        unanswered = [
            part.query.text
            for part, quote in by_part
            if not quote and "?" in part.query.text and not held & part.query.terms.keys()
        ]
    if quotes:
        return Choice(list({quote.key: quote for quote in quotes}.values()), unanswered)
    rows = [quote for quote in whole if isinstance(quote.piece, RowSet) and quote.piece.terms and quote.lacking]
    if not rows:
        return Choice()
    nearest = max(rows, key=lambda quote: quote.score)
    assert isinstance(nearest.piece, RowSet)
    return Choice(not_found=[word.typed for word in nearest.lacking], nearest=nearest.piece)


def _holds_the_numbers(quote: Quote) -> bool:
    return all(term in quote.terms for term in quote.query.terms if term[0].isdigit())


def _answer(candidates: list[Quote]) -> Quote | None:
    return max((quote for quote in candidates if quote.answers), key=lambda quote: quote.score, default=None)


def _candidates(finding: Finding, language: str) -> list[Quote]:
    asked = Asked(finding.query)
    return [
        *(_of_rows(finding, asked, found, language) for found in finding.sets),
        *(_of_passage(finding, asked, passage, language) for passage in finding.passages[:_PASSAGES_TRIED]),
    ]


def _of_rows(finding: Finding, asked: Asked, found: RowSet, language: str) -> Quote:
    table, query = found.table, finding.query
    of_table = search_terms(f"{table.header} {table.title} {table.document.name}")
    priced = query.implied_terms if table.price_column is not None else set()
    terms = found.terms | of_table | priced | search_terms(" ".join(_shared_cells(found)))
    terms = {term for term in query.terms if term in terms}
    ids = {row.id for row in found.rows}
    closeness = max((hit.closeness or 0 for hit in finding.near_rows if hit.row.pk in ids), default=0.0)
    lacking = asked.lacking(terms)
    is_carried = not any(subject.own_terms for subject in finding.subjects)
    score = asked.coverage(terms) + max(closeness, _USUAL_CLOSENESS)
    score -= _OTHER_LANGUAGE_COST * languages_differ(language, table.language)
    answers = not lacking and (not is_carried or bool(terms or priced or found.terms))
    return Quote(found, query, score, terms, lacking, answers)


def _shared_cells(found: RowSet) -> set[str]:
    cells = set(found.rows[0].cells).intersection(*(row.cells for row in found.rows))
    return {cell for cell in cells if not cell.isdigit()}


def _of_passage(finding: Finding, asked: Asked, passage: Passage, language: str) -> Quote:
    query, hit = finding.query, passage.hit
    terms = {term for term in query.terms if term in passage.terms}
    if query.implied_terms & passage.terms:
        terms |= query.implied_terms & query.terms.keys()
    is_linked = bool(terms) and finding.is_about_its_row(passage)
    named_in_rows = {term for subject in finding.subjects for term in subject.own_terms}
    if is_linked and (terms - named_in_rows):
        terms |= query.terms.keys() & {term for found in finding.sets[:1] for term in found.terms}
    closeness = _USUAL_CLOSENESS if hit.cosine is None and not query.vector else hit.closeness or 0.0
    coverage, lacking = asked.coverage(terms), asked.lacking(terms)
    score = coverage + closeness + _CARRIED_BONUS * max(passage.carried, is_linked)
    score -= _OTHER_LANGUAGE_COST * languages_differ(language, language_of(passage.text))
    if any(word.is_exact for word in lacking):
        answers = False
    elif lacking:
        answers = hit.relevant and closeness >= _PARAPHRASE
    else:
        answers = hit.relevant or (bool(terms) and coverage + closeness >= _ENOUGH)
    return Quote(passage, query, score, terms, lacking, answers)
