"""The dashboard's figures, by day, in the viewer's time zone. Test chats are left out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Aggregate, Avg, Count, DurationField, F, Q, Sum
from django.db.models.functions import Least, TruncDate
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from crm.models import Lead
from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig, Channel, EndUser, TokenUse

DAYS = 14


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = DurationField()


@dataclass(frozen=True)
class Chart:
    title: str
    headline: str
    labels: Sequence[str]
    values: Sequence[float]

    @property
    def data(self) -> str:
        dataset = {"label": self.title, "data": self.values, "backgroundColor": "var(--color-primary-500)"}
        return json.dumps({"labels": self.labels, "datasets": [dataset]})


def charts_for(bots: list[BotConfig]) -> list[Chart]:
    days = [timezone.localdate() - timedelta(days=back) for back in reversed(range(DAYS))]
    since = timezone.make_aware(datetime.combine(days[0], time.min))

    def daily(title: str, headline: object, by_day: Mapping[date, float]) -> Chart:
        labels = [date_format(day, "j M") for day in days]
        return Chart(title, str(headline), labels, [round(by_day.get(day, 0), 2) for day in days])

    turns = Turn.objects.filter(bot__in=bots, created_at__gte=since, state=Turn.State.DONE, kind=Turn.Kind.MESSAGE)
    turns = turns.exclude(channel=Channel.CONSOLE).exclude(text="")
    replied = ~Q(reply="")
    measures: dict[str, Any] = {
        "people": Count("user", distinct=True),
        "replies": Count("pk", filter=replied),
        "gaps": Count("pk", filter=Q(unanswered=True)),
        "wait": Median(F("finished_at") - F("created_at")),
    }
    total = turns.aggregate(**measures)
    rows: dict[Any, Any] = {row["day"]: row for row in turns.values(day=TruncDate("created_at")).annotate(**measures)}
    new_leads = Lead.objects.filter(bot__in=bots, created_at__gte=since)
    leads = dict(new_leads.values_list(TruncDate("created_at")).annotate(Count("pk")).order_by())
    spent = TokenUse.objects.filter(bot__in=bots, since__gte=since)
    tokens = dict(spent.values_list(TruncDate("since")).annotate(Sum("tokens")))
    return [
        daily(_("Conversations"), total["people"], {day: row["people"] for day, row in rows.items()}),
        daily(_("New leads"), sum(leads.values()), leads),
        _loyalty(bots),
        daily(_("Unanswered, %"), f"{_unanswered(total):.0f}", {day: _unanswered(row) for day, row in rows.items()}),
        daily(_("Model tokens"), f"{sum(tokens.values()):,}".replace(",", "\u202f"), tokens),
        daily(_("Median reply time, s"), f"{_wait(total):.1f}", {day: _wait(row) for day, row in rows.items()}),
    ]


def _unanswered(row: Mapping[str, Any]) -> float:
    return 100 * row["gaps"] / max(row["replies"], 1)


def _wait(row: Mapping[str, Any]) -> float:
    return row["wait"].total_seconds() if row["wait"] else 0


def _loyalty(bots: list[BotConfig]) -> Chart:
    people = EndUser.objects.filter(bot__in=bots, is_group=False).exclude(channel=Channel.CONSOLE)
    bands = list(people.values(band=Least(F("metric_score") / 10, 9)).annotate(n=Count("pk"), mean=Avg("metric_score")))
    counts = {band["band"]: band["n"] for band in bands}
    mean = f"{sum(band['n'] * band['mean'] for band in bands) / sum(counts.values()):.0f}" if bands else "–"
    labels = [f"{10 * band}–{10 * band + 9 + (band == 9)}" for band in range(10)]
    return Chart(_("Loyalty now: average, and people by score"), mean, labels, [counts.get(n, 0) for n in range(10)])
