import gettext
import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation

ROOT = Path(__file__).resolve().parents[3]
SOURCES = ["forjbot_site", "forjbot_core", "forjbot_chat", "memory", "rag", "crm", "knowledge", "templates"]
PO = Path("forjbot_site/locale/ru/LC_MESSAGES/django.po")
RUSSIAN = {"Accept-Language": "ru"}
CURE = "Run `make translations`, fill in each empty msgstr, and run it again."

needs_gettext = pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")


@pytest.fixture(autouse=True)
def language_restored():
    """A request leaves its language active in the thread, for whichever test comes next."""
    yield
    translation.deactivate()


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def messages_in(compiled):
    return gettext.GNUTranslations(io.BytesIO(compiled))._catalog


def committed_messages():
    return messages_in((ROOT / PO).with_suffix(".mo").read_bytes())


@needs_gettext
def test_every_message_in_the_source_is_translated(tmp_path, monkeypatch):
    for source in SOURCES:
        shutil.copytree(ROOT / source, tmp_path / source, ignore=shutil.ignore_patterns("__pycache__", "static"))
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=["ru"], verbosity=0)

    assert output_of("msgattrib", "--untranslated", "--no-wrap", PO).decode() == "", CURE
    assert messages_in(output_of("msgfmt", "-o", "-", PO)) == committed_messages(), CURE


@needs_gettext
def test_the_compiled_catalogue_matches_its_source():
    assert output_of("msgattrib", "--only-fuzzy", ROOT / PO).decode() == ""
    assert messages_in(output_of("msgfmt", "--check-format", "-o", "-", ROOT / PO)) == committed_messages(), CURE


def test_translations_keep_their_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"%(?:\(\w+\))?[sd]|\{\w+\}", text))

    for key, russian in committed_messages().items():
        english = key[0] if isinstance(key, tuple) else key
        assert placeholders(russian) == placeholders(english), english


def test_extraction_outside_a_checkout_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=r"top of a checkout|gettext tools"):
        call_command("makemessages", locale=["ru"], verbosity=0)


@pytest.mark.parametrize(
    ("count", "noun"), [(1, "фрагмент"), (3, "фрагмента"), (5, "фрагментов"), (11, "фрагментов"), (21, "фрагмент")]
)
def test_plurals_have_three_forms(count, noun):
    with translation.override("ru"):
        assert translation.ngettext("%(counter)s passage", "%(counter)s passages", count) == f"%(counter)s {noun}"


def test_the_sign_in_page_is_in_russian(client, db):
    page = client.get("/admin/login/", headers=RUSSIAN).text
    assert "Вход в" in page
    assert "Welcome back" not in page


def test_pages_are_in_russian_only_for_those_who_ask(bot, person, admin_client):
    pages = {
        "": ["С чего начать", "Модель эмбеддингов", "Как в системе"],
        "crm/lead/": ["Выгрузить список в CSV", "Ничего не найдено", "Фильтры"],
        "rag/document/": ["Перетащите сюда файлы"],
        "knowledge/suggestion/": ["Очередь на проверку"],
        f"forjbot_core/botconfig/{bot.pk}/change/": ["Системный промпт", "Название"],
        f"forjbot_core/botconfig/{bot.pk}/delete/": ["Будет удалено: бот «Shop»"],
        f"forjbot_core/enduser/{person.pk}/change/": ["Фактов пока нет."],
    }
    for address, phrases in pages.items():
        page = admin_client.get(f"/admin/{address}", headers=RUSSIAN).text
        assert [phrase for phrase in phrases if phrase not in page] == [], address
    assert "Get started" in admin_client.get("/admin/").text
