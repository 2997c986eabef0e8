"""How well a chat model answers from the `context` that recall returns, and how large its prompts are."""

import re
from collections import Counter
from statistics import fmean

from benchmarks.harness import print_table
from benchmarks.locomo_data import Question
from benchmarks.locomo_store import Store
from forjbot_core.inference.chat import ChatClient
from forjbot_core.inference.tokens import estimate_tokens

ANSWERING = (
    "Answer the question from the remembered messages, in a few words. Each message starts with the time at which it "
    'was written: turn words such as "yesterday" into dates.'
)
JUDGING = (
    "You compare an answer with a reference. It is correct if it states the same thing, in any wording or date "
    "format. Reply with one word: correct or wrong."
)
LONGEST_ANSWER = 60
_ARTICLES = {"a", "an", "the"}


def report_answers(store: Store, model: ChatClient, limit: int, most: int | None) -> None:
    store.embed_messages()
    asked = store.questions
    if most:
        asked = asked[:: max(len(asked) // most, 1)][:most]
    histories = {
        item.user: estimate_tokens("\n".join(f"{message['speaker']}: {message['text']}" for message in item.messages))
        for item in store.conversations
    }
    results = []
    for user, question in asked:
        context = store.recall(user, question.text, limit)["context"]
        prompt = f"{context}\n\nQuestion: {question.text}"
        reply = model.complete(_chat(ANSWERING, prompt), max_tokens=LONGEST_ANSWER, temperature=0)
        correct, f1 = is_correct(model, question, reply.text), word_f1(reply.text, question.answer)
        results.append((correct, f1, reply.usage.prompt_tokens, estimate_tokens(context) / histories[user]))
    judged, overlap, tokens, share = map(fmean, zip(*results, strict=True))
    print_table(
        ["Model", "questions", "messages", "judged correct", "word F1", "prompt tokens", "share of the history"],
        [[model.endpoint.model, len(results), limit, judged, overlap, round(tokens), share]],
    )


def is_correct(model: ChatClient, question: Question, answer: str) -> bool:
    prompt = f"Question: {question.text}\nReference: {question.answer}\nAnswer: {answer}"
    verdict = model.complete(_chat(JUDGING, prompt), max_tokens=LONGEST_ANSWER, temperature=0).text
    return bool(re.match(r"\W*correct\b", verdict, re.IGNORECASE))


def word_f1(answer: str, reference: str) -> float:
    given, wanted = (
        Counter(word for word in re.findall(r"\w+", text.lower()) if word not in _ARTICLES)
        for text in (answer, reference)
    )
    return 2 * (given & wanted).total() / max(given.total() + wanted.total(), 1)


def _chat(system: str, prompt: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
