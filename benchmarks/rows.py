"""Long price lists: the time until one is searchable, and to answer from it. `python -m benchmarks.rows [ROWS...]`."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.answering import (
    add_home_options,
    bot_holding,
    characters,
    first_request,
    no_model,
    scripted_model,
    text_of,
)
from benchmarks.harness import milliseconds, print_table, start_installation

if TYPE_CHECKING:
    from forjbot_core.models import BotConfig

_GOODS = ("Шуруповёрт", "Перфоратор", "Лобзик", "Рубанок", "Краскопульт")
_BRANDS = ("Makita", "Bosch", "DeWalt", "Metabo", "Ryobi", "Зубр", "Интерскол")
_REPEATS = 5


def article(number: int) -> str:
    return f"VS-{100_000 + number}"


def name_of(number: int) -> str:
    """A fifth of the rows share each first word, and no two share a model."""
    return f"{_GOODS[number % len(_GOODS)]} {_BRANDS[number % len(_BRANDS)]} TX{1000 + number}"


def price_list(size: int) -> str:
    chance = random.Random(0)
    rows = (
        f"{article(n)};{name_of(n)};{chance.randrange(900, 40_000, 10)};{chance.randrange(30)}" for n in range(size)
    )
    return "\n".join(["Артикул;Наименование;Цена, руб;Остаток, шт", *rows])


def ingest(size: int, reread: bool) -> "tuple[BotConfig, float | None]":
    """The bot, and the seconds until its list was searchable; None if a kept home had it already."""
    from django.db import connection

    from rag.models import Document

    slug = f"rows-{size}"
    kept = not reread and Document.objects.filter(bot__slug=slug, status=Document.Status.READY).exists()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "prices.csv").write_text(price_list(size), encoding="utf-8")
        started = time.perf_counter()
        bot = bot_holding(Path(folder), slug, "ru", reread)
        seconds = time.perf_counter() - started
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # or the plans would depend on when autovacuum came by
    return bot, None if kept else seconds


def ask(bot: "BotConfig", question: str, matching: range) -> list[object]:
    from forjbot_chat.rehearsal import rehearse

    def median_ms() -> str:
        return f"{statistics.median(milliseconds(lambda: rehearse(bot, [question])) for _ in range(_REPEATS)):,.0f}"

    with scripted_model() as model:
        request = first_request(model, bot, [question])  # also warms up
        with_model = median_ms()
    with no_model():
        without_model = median_ms()
    prompt = text_of(request)
    shown = sum(article(number) in prompt for number in matching)
    return [f"{len(matching):,}", without_model, with_model, shown, f"{characters(request):,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[5000, 50_000], metavar="rows")
    parser.add_argument("--embedder", default="none")
    add_home_options(parser)
    options = parser.parse_args()
    if min(options.sizes) < len(_GOODS):
        parser.error(f"a list has at least {len(_GOODS)} rows")
    start_installation(options.embedder, options.home)
    ingest(len(_GOODS), reread=True)  # the first list would otherwise pay for imports, and flatter the ratio
    lists = {size: ingest(size, options.reread) for size in options.sizes}
    first = lists[options.sizes[0]][1]
    print_table(
        ["Rows", "Until searchable, s", "Ratio to the first"],
        [
            [f"{size:,}", f"{took:.1f}" if took else "kept", f"{took / first:.1f}" if took and first else "–"]
            for size, (_, took) in lists.items()
        ],
    )
    answers = []
    for size, (bot, _) in lists.items():
        middle = size // 2
        answers.append([f"{size:,}", *ask(bot, f"Сколько стоит {name_of(middle)}?", range(middle, middle + 1))])
        answers.append([f"{size:,}", *ask(bot, f"Сколько стоит {_GOODS[0].lower()}?", range(0, size, len(_GOODS)))])
    print()
    header = ["Rows", "Matching", "No model, ms", "Scripted model, ms", "Matching in the prompt", "Prompt, characters"]
    print_table(header, answers)


if __name__ == "__main__":
    main()
