from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from forjbot_core.models.bots import BotConfig

LONGEST_WORD = 100
LONGEST_MEANING = 200


class Synonym(models.Model):
    """A customers' word for something that the bot's documents call by another."""

    bot = models.ForeignKey(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="synonyms", db_index=False)
    word = models.CharField(
        _("customers say"), max_length=LONGEST_WORD, help_text=_("A word or a short phrase. Its other forms match too.")
    )
    means = models.CharField(_("documents say"), max_length=LONGEST_MEANING, help_text=_("What the documents call it."))

    class Meta:
        verbose_name = _("synonym")
        verbose_name_plural = _("synonyms")
        constraints = [models.UniqueConstraint("bot", Lower("word"), name="one_meaning_per_word")]

    def __str__(self) -> str:
        return f"{self.word} → {self.means}"
