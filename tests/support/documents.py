from django.core.files.base import ContentFile

from rag.ingest import add_document
from tests.support.jobs import run_queued_jobs

CATALOGUE = """# Каталог

## Насос AB-1234

Садовый насос AB-1234. Цена 4500 рублей.

### Гарантия

Гарантия 24 месяца.

## Насос AB-1243

Дренажный насос AB-1243. Цена 6100 рублей.

### Гарантия

Гарантия на насос 12 месяцев, гарантия на шланг 6 месяцев.

## Насос AB-12345

Скважинный насос AB-12345. Цена 9900 рублей.
"""
PAYMENT = "# Оплата\n\nОплатить заказ можно картой на сайте или наличными курьеру.\n"


def give_documents(bot, **texts):
    """Each text becomes a searchable `<name>.md`."""
    for name, text in texts.items():
        add_document(bot, f"{name}.md", ContentFile(text.encode(), name=f"{name}.md"))
    run_queued_jobs()
