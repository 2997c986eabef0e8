"""Answers that were written to a person's questions outlive the person, but their details must not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from forjbot_chat.gaps.models import Question
from forjbot_chat.gaps.personal_details import Details, details_in
from forjbot_chat.models import Turn
from forjbot_core.errors import for_people
from forjbot_core.models import EndUser
from forjbot_core.search import index_rows
from knowledge.files.record import Draft
from knowledge.models import Project, Suggestion
from knowledge.redaction import lineage, redact
from knowledge.suggestions import suggest_edit

_DOUBTFUL = for_people("an erasure: these may be an erased person's details")


@dataclass(frozen=True)
class Answers:
    """Those of one project, to one question."""

    project: Project
    suggestions: list[Suggestion]
    details: Details

    def cleaned(self, draft: Draft) -> Draft:
        body = self.details.out_of_body(draft.body)
        return replace(draft, title=self.details.out_of_title(draft.title, but_those_in=body) or "…", body=body)


def answers_to(person: EndUser) -> Iterator[Answers]:
    """Only those that were written after the question was asked can repeat it."""
    in_groups = Question.objects.filter(turn__author=person).values("pk")
    asked = Question.objects.filter(pk__in=person.unanswered_questions.values("pk").union(in_groups))
    for question in asked.select_related("gap", "turn__author"):
        written = list(question.gap.answers().filter(created_at__gte=question.asked_at).select_related("project"))
        if not written:
            continue
        details = details_in(question.text, question.turn.author or person)
        for project in dict.fromkeys(one.project for one in written):
            yield Answers(project, [one for one in written if one.project == project], details)


def clean_answers(person: EndUser) -> None:
    """Call it in the erasure's transaction. What is only perhaps the person's goes to the review queue."""
    for answers in answers_to(person):
        project, details = answers.project, answers.details
        suggestions, records = lineage(project, answers.suggestions)
        for draft in [*records, *(one.draft for one in suggestions if one.record_id)]:
            if (clean := answers.cleaned(draft)) != draft:
                _clean_replies(answers, draft.title, clean.title)
        redact(project, answers.suggestions, answers.cleaned)
        redacted = list(Suggestion.objects.filter(pk__in=[one.pk for one in answers.suggestions]))
        for record in lineage(project, redacted)[1]:
            if (body := details.out_of_body(record.body, doubtful_too=True)) != record.body and not record.extra_fields:
                suggest_edit(project, record, details.out_of_title(record.title) or "…", body, origin=_DOUBTFUL)


def _clean_replies(answers: Answers, old_title: str, new_title: str) -> None:
    """Other people's turns hold the record as a source, and with no model it is their reply."""

    def cleaned(text: str) -> str:
        return answers.details.out_of_body(text.replace(old_title, new_title))

    turns = Turn.objects.filter(bot__in=answers.project.bots.all())
    turns.filter(trace__search__passages__contains=[{"document": old_title}]).update(trace=None)
    for turn in turns.filter(sources__contains=[{"document": old_title}]).defer("trace"):
        for source in (source for source in turn.sources if source["document"] == old_title):
            source.update(document=new_title, text=cleaned(source["text"]))
        turns.filter(pk=turn.pk).update(sources=turn.sources, reply=cleaned(turn.reply), trace=None)
        if (message := turn.reply_message) and (text := cleaned(message.text)) != message.text:
            message.text = text
            message.save(update_fields=["text"])
            index_rows([message])
