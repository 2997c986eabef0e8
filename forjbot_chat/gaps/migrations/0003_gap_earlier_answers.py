from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gaps", "0002_solved_at"),
        ("knowledge", "0002_changes_to_records"),
    ]

    operations = [
        migrations.AddField(
            model_name="gap",
            name="earlier_answers",
            field=models.ManyToManyField(blank=True, related_name="+", to="knowledge.suggestion"),
        ),
    ]
