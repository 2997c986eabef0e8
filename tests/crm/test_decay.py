from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from crm import decay
from crm.decay import decay_bot
from crm.loyalty import set_score
from crm.models import ScoreChange
from forjbot_core.models import EndUser
from memory.history import NewMessage, append_messages


def silent(bot, name, days, **fields):
    return bot.people.create(external_id=name, last_message_at=timezone.now() - timedelta(days=days), **fields)


def score(person):
    return EndUser.objects.get(pk=person.pk).metric_score


def write(person, days_ago=0):
    append_messages(person, [NewMessage("user", "hello", timezone.now() - timedelta(days=days_ago))])


def test_the_command_lowers_only_silent_people_and_a_repeat_changes_nothing(bot, capsys, monkeypatch):
    monkeypatch.setattr(decay, "_IDS_A_STATEMENT", 2)
    people = [silent(bot, str(days), days) for days in (0, 7, 8, 12, 400)]
    exempt = [
        bot.people.create(external_id="never wrote"),
        silent(bot, "group", 30, is_group=True),
        silent(bot, "test chat", 30, channel="console"),
    ]
    call_command("decay_users_metric")
    call_command("decay_users_metric")
    assert [score(person) for person in people] == [50, 50, 49, 45, 0]
    assert {score(person) for person in exempt} == {50}
    assert capsys.readouterr().out == "Loyalty scores lowered: 3.\nLoyalty scores lowered: 0.\n"
    line = people[3].score_changes.get()
    assert (line.delta, line.score, line.reason) == (-5, 45, f"No message since {bot.today() - timedelta(days=12)}")


def test_each_bot_has_its_own_rule_and_a_score_below_the_floor_is_not_raised(bot, other_bot):
    bot.decay_grace_days, bot.decay_rate, bot.decay_floor = 2, 5, 20
    bot.save()
    people = [
        silent(bot, "a", 4),
        silent(bot, "b", 40),
        silent(bot, "c", 40, metric_score=5),
        silent(other_bot, "a", 4),
    ]
    call_command("decay_users_metric")
    assert [score(person) for person in people] == [40, 20, 5, 50]


def test_days_are_dates_in_the_bots_zone(bot):
    person = bot.people.create(external_id="a", last_message_at=datetime(2026, 3, 9, 22, 30, tzinfo=UTC))
    bot.time_zone = "Europe/Moscow"
    decay_bot(bot, date(2026, 3, 20))
    assert score(person) == 47


@given(st.lists(st.integers(0, 40), max_size=5), st.integers(0, 100), st.integers(0, 9), st.integers(0, 60))
def test_any_pattern_of_missed_and_repeated_runs_ends_alike(bot, runs, start, rate, floor):
    bot.people.all().delete()
    bot.decay_rate, bot.decay_floor = rate, floor
    person = silent(bot, "a", 0, metric_score=start)
    for day in [*sorted(runs), 40]:
        decay_bot(bot, bot.today() + timedelta(days=day))
    expected = max(min(start, floor), start - rate * 33)
    assert score(person) == expected
    assert [line.delta for line in person.score_changes.all()] == ([expected - start] if expected < start else [])


@pytest.mark.parametrize(("enabled", "expected"), [(True, 45), (False, 50)])
def test_someone_who_returns_after_missed_runs_is_charged_as_if_they_had_run(bot, settings, enabled, expected):
    settings.RELATION_DECAY_ENABLED = enabled
    person = silent(bot, "a", 12)
    person.created_at = person.last_message_at
    write(person)
    write(person)
    decay_bot(bot)
    assert score(person) == expected


def test_imported_history_counts_as_the_last_message_and_its_gaps_cost_nothing(person, settings):
    settings.RELATION_DECAY_ENABLED = True
    for days_ago in (90, 10, 60):
        write(person, days_ago)
        person.refresh_from_db()
    decay_bot(person.bot)
    assert score(person) == 47


def test_a_score_set_by_hand_is_not_charged_for_the_past(bot):
    person = silent(bot, "a", 100, metric_score=0)
    set_score(person, 80, ScoreChange.Source.OPERATOR, "Bought by phone")
    decay_bot(bot, bot.today() + timedelta(days=2))
    assert score(person) == 78
