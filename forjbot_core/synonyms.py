"""Writing a bot's synonyms."""

import unicodedata

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig, Synonym
from forjbot_core.models.synonyms import LONGEST_MEANING, LONGEST_WORD
from forjbot_core.text import storable

MOST_SYNONYMS = 2000


@transaction.atomic
def save_synonym(bot: BotConfig, word: str, means: str, *, editing: Synonym | None = None) -> tuple[Synonym, bool]:
    """The synonym, and whether it is new. A word that the bot already has gets the new meaning."""
    synonym = checked_synonym(bot, word, means, editing=editing)
    created = synonym.pk is None
    synonym.save()
    return synonym, created


def checked_synonym(bot: BotConfig, word: str, means: str, *, editing: Synonym | None = None) -> Synonym:
    """The row that would be saved. Call in a transaction: the bot stays locked, so the checks hold until it ends."""
    word, means = _tidy(word), _tidy(means)
    _check_wording(word, means)
    BotConfig.objects.select_for_update(no_key=True).only("pk").get(pk=bot.pk)
    known = bot.synonyms.alias(lowered=Lower("word")).filter(lowered=Lower(Value(word))).first()
    if editing and known and known != editing:
        raise InputError(_("“%(word)s” is already listed. Edit that synonym instead.") % {"word": known.word})
    synonym = editing or known or Synonym(bot=bot)
    if synonym.pk is None and bot.synonyms.count() >= MOST_SYNONYMS:
        raise InputError(_("A bot may have at most %(count)d synonyms.") % {"count": MOST_SYNONYMS})
    synonym.word, synonym.means = word, means
    return synonym


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(text)).split())


def _check_wording(word: str, means: str) -> None:
    if not word or not means:
        raise InputError(_("Give both the word and what it means."))
    if len(word) > LONGEST_WORD or len(means) > LONGEST_MEANING:
        limits = {"word": LONGEST_WORD, "means": LONGEST_MEANING}
        raise InputError(_("A word may have at most %(word)d characters, and its meaning %(means)d.") % limits)
    if word.casefold() == means.casefold():
        raise InputError(_("A word cannot be its own synonym."))
    if not any(map(str.isalpha, word)):
        # It would change every price, size and quantity that is written with those digits.
        raise InputError(_("The word must have letters: a bare number cannot stand for anything else."))
    if not any(map(str.isalnum, means)):  # digits alone may be an article number
        raise InputError(_("The meaning must have letters or digits."))
