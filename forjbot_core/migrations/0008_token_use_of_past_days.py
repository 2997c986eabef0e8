from django.db import migrations

# Earlier usage has only its day, in the bot's zone, and includes tests. It is put at that day's noon, or now.
FROM_DAILY_USAGE = """
INSERT INTO forjbot_core_tokenuse (bot_id, since, tokens)
SELECT bot_id, least((day + time '12:00') AT TIME ZONE coalesce(zone.name, 'UTC'), now()),
    sum(prompt_tokens + completion_tokens)
FROM forjbot_core_dailyusage JOIN forjbot_core_botconfig bot ON bot.id = bot_id
LEFT JOIN pg_timezone_names zone ON zone.name = bot.time_zone
GROUP BY 1, 2
"""


class Migration(migrations.Migration):
    dependencies = [("forjbot_core", "0007_usernames_tests_and_token_use")]

    operations = [migrations.RunSQL(FROM_DAILY_USAGE, migrations.RunSQL.noop)]
