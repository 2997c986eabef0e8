"""The loyalty decay on a million people: `python -m benchmarks.decay [people]`."""

import argparse
from datetime import timedelta

from benchmarks.harness import milliseconds, print_table, start_installation

_LONGEST_SILENCE = 60

_PEOPLE = """
INSERT INTO forjbot_core_enduser
    (bot_id, channel, external_id, display_name, is_group, metric_score, last_message_at, decayed_days, created_at)
SELECT %s, 'api', n::text, '', false, 50, now() - make_interval(days => (n * 37 %% %s)::int), 0, now()
FROM generate_series(1, %s::bigint) n
"""
_WRONG_SCORES = """
SELECT count(*) FROM forjbot_core_enduser person LEFT JOIN crm_scorechange line ON line.user_id = person.id
WHERE metric_score <> greatest(0, 50 - greatest(0, external_id::bigint * 37 %% %s + %s - 7))
    OR metric_score <> 50 + coalesce(line.delta, 0)
"""


def measure(people: int) -> list[list[object]]:
    from django.db import connection

    from crm.decay import decay_bot
    from forjbot_core.models import BotConfig

    bot = BotConfig.objects.create(slug="benchmark", name="Benchmark")
    first_day, cursor = bot.today(), connection.cursor()
    cursor.execute(_PEOPLE, [bot.pk, _LONGEST_SILENCE, people])
    cursor.execute("ANALYZE forjbot_core_enduser")

    def run(name: str, days_later: int) -> list[object]:
        lowered: list[int] = []
        took = milliseconds(lambda: lowered.append(decay_bot(bot, first_day + timedelta(days=days_later))))
        cursor.execute(_WRONG_SCORES, [_LONGEST_SILENCE, days_later])
        return [name, f"{lowered[0]:,}", f"{took / 1000:.1f}", cursor.fetchone()[0]]

    return [run("First run", 0), run("The same day again", 0), run("After five missed days", 6)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", nargs="?", type=int, default=1_000_000)
    people = parser.parse_args().people
    start_installation(embedder="none")
    print_table([f"{people:,} people", "Scores lowered", "Seconds", "Wrong scores or log lines"], measure(people))


if __name__ == "__main__":
    main()
