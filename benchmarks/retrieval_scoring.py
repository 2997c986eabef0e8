"""Ingests passages as documents of a new bot, and scores its searches."""

import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import permutations
from pathlib import Path
from statistics import fmean

from benchmarks import shop_questions
from benchmarks.beir import Passage, Question, ndcg
from forjbot_core.inference.embedding import Embedder
from forjbot_core.models import BotConfig
from forjbot_core.search import SearchQuery, embed_missing
from rag.ingest import ingest_now
from rag.models import Chunk
from rag.retrieve import search_documents
from rag.vocabulary import holdings_of

# A passage may be several chunks, and ten different passages are scored.
CHUNKS_ASKED = 30


def ranking_quality(passages: Sequence[Passage], questions: Sequence[Question], embedder: Embedder) -> list[object]:
    """nDCG@10 by words only, vectors only, rrf and score."""
    bot = ingest(passages, embedder)
    queries = build_queries(bot, [question.text for question in questions], embedder)

    def quality(asked: Iterable[SearchQuery], fusion: str) -> float:
        bot.fusion = fusion
        scores = []
        for query, question in zip(asked, questions, strict=True):
            hits = search_documents(bot, query, limit=CHUNKS_ASKED).hits
            ranking = dict.fromkeys(passages[int(Path(hit.row.document.name).stem)].id for hit in hits)
            scores.append(ndcg(list(ranking), question.gains))
        return fmean(scores)

    return [
        quality(map(words_only, queries), "score"),
        quality((query.with_words("") for query in queries), "score"),
        quality(queries, "rrf"),
        quality(queries, "score"),
    ]


def confidence_on_half(passages: Sequence[Passage], questions: Sequence[Question], embedder: Embedder) -> list[object]:
    kept = passages[: len(passages) // 2]
    ids = {passage.id for passage in kept}
    answerable = [question.text for question in questions if ids & question.gains.keys()]
    others = [question.text for question in questions if not ids & question.gains.keys()]
    bot = ingest(kept, embedder)
    return confident_shares([(bot, answerable, others)], embedder)


def confidence_on_shop(embedder: Embedder) -> list[list[object]]:
    bots = {
        language: ingest([Passage("", "", text) for text in texts], embedder)
        for language, texts in shop_questions.PASSAGES.items()
    }

    def shares(languages: Iterable[tuple[str, ...]]) -> list[object]:
        cases = [
            (
                bots[written],
                [text for pair in shop_questions.ANSWERABLE[asked] for text in pair],
                shop_questions.UNANSWERABLE[asked],
            )
            for written, asked in languages
        ]
        return confident_shares(cases, embedder)

    return [
        ["shop, same language", *shares((language, language) for language in bots)],
        ["shop, another language", *shares(permutations(bots, 2))],
    ]


def confident_shares(cases: Sequence[tuple[BotConfig, list[str], list[str]]], embedder: Embedder) -> list[object]:
    """Each case is a bot, questions that it can answer, and others."""
    answerable = [(bot, query) for bot, texts, _ in cases for query in build_queries(bot, texts, embedder)]
    others = [(bot, query) for bot, _, texts in cases for query in build_queries(bot, texts, embedder)]
    groups = [
        answerable,
        others,
        *([(bot, words_only(query)) for bot, query in group] for group in (answerable, others)),
    ]
    return [
        fmean(search_documents(bot, query, limit=5).confident for bot, query in group) if group else "-"
        for group in groups
    ]


def ingest(passages: Sequence[Passage], embedder: Embedder) -> BotConfig:
    """Each passage is a Markdown document named by its position."""
    slug = f"benchmark-{BotConfig.objects.count()}"
    bot = BotConfig.objects.create(slug=slug, name=slug)
    with tempfile.TemporaryDirectory() as folder:
        for position, passage in enumerate(passages):
            path = Path(folder) / f"{position}.md"
            path.write_text(f"# {passage.title}\n\n{passage.text}" if passage.title else passage.text, encoding="utf-8")
            ingest_now(bot, path.name, path)
    embed_missing(Chunk, bot.id, _show_progress, embedder=embedder)
    return bot


def build_queries(bot: BotConfig, texts: Sequence[str], embedder: Embedder) -> list[SearchQuery]:
    """Repaired, as the API and a turn repair them."""
    return [SearchQuery.build(repaired.text, embedder=embedder) for repaired in holdings_of(bot).repair(bot, texts)]


def words_only(query: SearchQuery) -> SearchQuery:
    """An empty query has no vector."""
    return SearchQuery.build("").with_words(query.text)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\rEmbedded {done} of {total} chunks", end="\n" if done == total else "", file=sys.stderr)
