"""Writing checks. A bot has one check for each conversation, so saving the same one again makes no second."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from forjbot_chat.checks.cases import MAX_CASES, Case, make_case
from forjbot_chat.checks.models import Check
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig


def lock_checks_of(bot: BotConfig) -> None:
    BotConfig.objects.filter(pk=bot.pk).select_for_update(no_key=True).values("pk").first()


def edited_case(check: Check, changes: dict[str, Any]) -> Case:
    return make_case({"id": check.name, **_fields(check.as_case()), **changes})


def admit(bot: BotConfig, case: Case, replacing: int | None) -> None:
    """Refuse a second check for one conversation, or one too many. Holds until the caller's transaction ends."""
    lock_checks_of(bot)
    others = bot.checks.exclude(pk=replacing or 0)
    if others.filter(dedupe_key=_dedupe_key(case)).exists():
        raise InputError(_("This bot already has a check with this question. Change that one."))
    _refuse_too_many(others.count() + 1)


@transaction.atomic
def save_check(check: Check, case: Case) -> Check:
    admit(check.bot, case, check.pk)
    for name, value in _fields(case).items():
        setattr(check, name, value)
    check.save()
    return check


@transaction.atomic
def import_cases(bot: BotConfig, cases: list[Case]) -> dict[str, int]:
    """All or nothing. A question that is saved already takes what the file expects of it."""
    lock_checks_of(bot)
    saved, wanted = {check.dedupe_key: check for check in bot.checks.all()}, _joined(cases)
    _refuse_too_many(len(saved.keys() | wanted.keys()))
    counts = Counter(added=0, changed=0, unchanged=0)
    for key, case in wanted.items():
        if key not in saved:
            Check.objects.create(bot=bot, **_fields(case))
            counts["added"] += 1
        elif saved[key].as_case() != case:
            counts["changed"] += bot.checks.filter(dedupe_key=key).update(**_fields(case))
        else:
            counts["unchanged"] += 1
    return dict(counts)


def _joined(cases: list[Case]) -> dict[str, Case]:
    """Rows with the same conversation are one check, which expects all that they do."""
    joined: dict[str, Case] = {}
    for case in cases:
        first = joined.setdefault(key := _dedupe_key(case), case)
        if first is case:
            continue
        both = replace(first, must=first.must + case.must, must_not=first.must_not + case.must_not)
        try:
            if first.answerable != case.answerable:
                raise InputError(_("The file has it as both answerable and not."))
            joined[key] = make_case({"id": both.id, **_fields(both)})
        except InputError as error:
            raise InputError(f"{Truncator(case.turns[-1]).chars(80)}: {error}") from None
    return joined


def _refuse_too_many(count: int) -> None:
    if count > MAX_CASES:
        raise InputError(_("A bot can have at most %(most)d checks. Delete some first.") % {"most": MAX_CASES})


def _fields(case: Case) -> dict[str, Any]:
    return {
        "name": case.id,
        "kind": case.kind,
        "history": [{"role": role, "text": text} for role, text in case.history],
        "earlier": list(case.turns[:-1]),
        "question": case.turns[-1],
        "must": list(case.must),
        "must_not": list(case.must_not),
        "answerable": case.answerable,
        "dedupe_key": _dedupe_key(case),
    }


def _dedupe_key(case: Case) -> str:
    conversation = [case.history, [" ".join(turn.split()) for turn in case.turns]]
    return hashlib.sha256(json.dumps(conversation).encode()).hexdigest()
