"""The share of each question's evidence that recall returns."""

from dataclasses import asdict, replace
from statistics import fmean

import numpy as np

from benchmarks.harness import print_table
from benchmarks.locomo_data import Conversation, Question
from benchmarks.locomo_store import Store
from forjbot_core.people import person_or_404
from forjbot_core.search import SearchQuery
from forjbot_core.search.scope import Scope
from forjbot_core.search.vectors import embed_batch
from memory.models import Message
from memory.recall import recall_messages
from memory.recall.ranking import Weights

LIMITS = (10, 20)
HEADER = ["questions", *(f"in {limit}" for limit in LIMITS)]
FACTORS = (0.0, 0.5, 2.0)


def report_recall(store: Store) -> None:
    unembedded = _ask_everything(store)
    for conversation in store.conversations:
        scope = Scope.of(Message, person_or_404(store.bot, conversation.user).pk)
        embed_batch(scope, store.embedder, len(conversation.messages) // 2)
    half_embedded = _ask_everything(store)
    store.embed_messages()
    shares = _ask_everything(store)
    groups: dict[str, list[list[float]]] = {}
    for (user, question), share in zip(store.questions, shares, strict=True):
        for name in (user, f"category {question.category}"):
            groups.setdefault(name, []).append(share)
    parts = {"all": shares, **dict(sorted(groups.items())), "half the vectors": half_embedded, "no vectors": unembedded}
    print_table(["Evidence recalled", *HEADER], [_row(name, part) for name, part in parts.items()])
    print(f"\nIn a turn's prompt: {fmean(store.shares_in_prompts()):.3f}")


def report_signals(store: Store) -> None:
    """Each signal switched off; then each conversation scored with the weights that are best on the others."""
    store.embed_messages()
    default = Weights()
    trials = {
        (name, weight * factor): [
            _ask_with(store, conversation, replace(default, **{name: weight * factor}))
            for conversation in store.conversations
        ]
        for name, weight in asdict(default).items()
        for factor in FACTORS
    }
    usual = [_ask_with(store, conversation, default) for conversation in store.conversations]
    rows = [_row("all signals", _joined(usual))]
    rows += [_row(f"without `{name}`", _joined(trials[name, 0.0])) for name in asdict(default)]
    if len(store.conversations) > 1:
        held_out = []
        for place, conversation in enumerate(store.conversations):
            chosen = {}
            for name, weight in asdict(default).items():
                options = {weight: usual} | {weight * factor: trials[name, weight * factor] for factor in FACTORS}
                on_others = {
                    value: np.mean(_joined(runs[:place] + runs[place + 1 :])) for value, runs in options.items()
                }
                chosen[name] = max(on_others, key=on_others.__getitem__)
            held_out += _ask_with(store, conversation, Weights(**chosen))
        rows.append(_row("weights chosen on the other conversations", held_out))
    print_table(["Evidence recalled", *HEADER], rows)


def _ask_everything(store: Store) -> list[list[float]]:
    def share(user: str, question: Question, limit: int) -> float:
        return question.share_found([found["id"] for found in store.recall(user, question.text, limit)["messages"]])

    return [[share(user, question, limit) for limit in LIMITS] for user, question in store.questions]


def _ask_with(store: Store, conversation: Conversation, weights: Weights) -> list[list[float]]:
    person, shares = person_or_404(store.bot, conversation.user), []
    for question in conversation.questions:
        hits = recall_messages(person, SearchQuery.build(question.text), limit=max(LIMITS), weights=weights).hits
        shares.append([question.share_found([hit.row.external_id for hit in hits[:limit]]) for limit in LIMITS])
    return shares


def _joined(runs: list[list[list[float]]]) -> list[list[float]]:
    return [shares for run in runs for shares in run]


def _row(name: str, shares: list[list[float]]) -> list[object]:
    return [name, len(shares), *map(fmean, zip(*shares, strict=True))]
