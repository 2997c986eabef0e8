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


PRICE_LIST = """Код;Товар;Бренд;Размер;Цена, руб;Остаток
TK-101;Палатка двухместная Tramp Scout;Tramp;;8450;4
TK-102;Палатка трёхместная Naturehike Cloud;Naturehike;;15990;0
TK-103;Палатка зимняя Tramp Ice;Tramp;;21300;2
TK-201;Ветровка Ладога;Splav;XL;3790;7
TK-202;Ветровка Ладога;Splav;3XL;3990;1
TK-203;Ветровка Ладога;Splav;M;3590;44
TK-301;Кеды Тропа;Splav;43;2650;9
TK-302;Кеды Тропа;Splav;44;2750;43
TK-401;Горелка газовая Kovea KB1005;Kovea;;2870;12
TK-402;Фонарь налобный Naturehike;Naturehike;;1430;30
"""
WARRANTY = """# Гарантия

## Горелки и фонари

На изделия Kovea гарантия 3 года.

## Одежда

На изделия Splav гарантия 45 дней, гарантия не покрывает износ.
"""


def give_file(bot, name, text):
    add_document(bot, name, ContentFile(text.encode(), name=name))
    run_queued_jobs()
