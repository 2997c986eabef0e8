import pytest
from django.apps import apps
from django.db import connection, models

from forjbot_core.models import BotConfig
from forjbot_core.search import Searchable, SearchQuery, index_rows
from forjbot_core.search_index.triggers import install_triggers


class Shelf:
    """One bot's notes."""

    def __init__(self, model, bot):
        self.model, self.bot = model, bot

    @property
    def rows(self):
        return self.model.objects.filter(bot=self.bot)

    def add(self, *texts):
        notes = self.model.objects.bulk_create(self.model(bot=self.bot, text=text) for text in texts)
        index_rows(notes, self.bot.language)
        return notes

    def edit(self, note, text):
        note.text = text
        note.save()
        index_rows([note], self.bot.language)

    def search(self, text, rows=None, limit=10, **options):
        query = SearchQuery.build(text, self.bot.language)
        return (self.rows if rows is None else rows).search(self.bot.id, query, limit=limit, **options)

    def find(self, text, **options):
        return [hit.row.text for hit in self.search(text, **options).hits]

    def word_scores(self, text):
        return {hit.row.text: pytest.approx(hit.word_score) for hit in self.search(text, limit=1000).hits}


@pytest.fixture
def note_model(db):
    """A searchable model that exists for one test, so that search is tested apart from the apps that use it."""

    class Note(Searchable):
        scope_field = "bot"
        bot = models.ForeignKey(BotConfig, models.CASCADE, db_constraint=False)
        text = models.TextField()

        class Meta:
            app_label = "search"

        def search_text(self):
            return self.text

    with connection.schema_editor() as editor:
        editor.create_model(Note)
    install_triggers("default")
    yield Note
    del apps.all_models["search"]["note"]
    apps.clear_cache()
    if not connection.in_atomic_block:
        with connection.schema_editor() as editor:
            editor.delete_model(Note)


@pytest.fixture
def shelf(note_model, bot):
    return Shelf(note_model, bot)


@pytest.fixture
def other_shelf(note_model, other_bot):
    return Shelf(note_model, other_bot)
