"""Parsing speed against plain MarkItDown, and how it grows with size.

python -m benchmarks.parsing <BEIR folder>
"""

import argparse
import csv
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import openpyxl
from markitdown import MarkItDown
from reportlab.pdfgen.canvas import Canvas

from benchmarks.beir import read_texts
from benchmarks.harness import print_table
from rag.readers.blocks import Reading
from rag.readers.parse import parse

PAGES = 200
ROWS = 5_000
LINES_PER_PAGE = 48
ROUNDS = 2


def write_pdf(path: Path, pages: int, passages: list[str]) -> None:
    lines = (line for passage in cycle(passages) for line in [*textwrap.wrap(passage, 100), ""])
    canvas = Canvas(str(path))
    for page in range(1, pages + 1):
        canvas.setFont("Helvetica", 10)
        for number, line in enumerate(islice(lines, LINES_PER_PAGE)):
            canvas.drawString(55, 760 - 14 * number, line)
        canvas.drawString(295, 35, str(page))
        canvas.showPage()
    canvas.save()


def price_rows(count: int, passages: list[str]) -> Iterator[list[object]]:
    yield ["Code", "Name", "Wholesale", "Retail", "Stock"]
    for number, passage in enumerate(islice(cycle(passages), count)):
        yield [f"AB-{number}", passage[:40], number * 0.9, number + 0.5, number % 50]


def write_csv(path: Path, rows: int, passages: list[str]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(price_rows(rows, passages))


def write_xlsx(path: Path, rows: int, passages: list[str]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in price_rows(rows, passages):
        sheet.append(row)
    book.save(path)


FILES = [("pdf", write_pdf, PAGES, "pages"), ("xlsx", write_xlsx, ROWS, "rows"), ("csv", write_csv, ROWS, "rows")]


def cpu_seconds(work: Callable[[Path], object], path: Path, repeats: int = 1) -> float:
    started = time.process_time()
    for _ in range(repeats):
        work(path)
    return (time.process_time() - started) / repeats


def parse_file(path: Path) -> None:
    parse(Reading(path, path.name, path.parent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder whose corpus.jsonl gives the text, in Latin script")
    passages = read_texts(parser.parse_args().data, "corpus")

    growth, seconds = [], {}
    with tempfile.TemporaryDirectory() as folder:
        for kind, write, size, unit in FILES:
            small, large = Path(folder, f"small.{kind}"), Path(folder, f"large.{kind}")
            write(small, size, passages)
            write(large, 10 * size, passages)
            parse_file(small)  # imports the reader
            rounds = [(cpu_seconds(parse_file, small, 3), cpu_seconds(parse_file, large)) for _ in range(ROUNDS)]
            seconds[kind], tenfold = map(min, zip(*rounds, strict=True))
            growth.append([kind.upper(), f"{size:,} {unit}", seconds[kind], tenfold, f"{tenfold / seconds[kind]:.1f}×"])
        peer = cpu_seconds(MarkItDown().convert, Path(folder, "small.pdf"))
    print_table(
        ["File", "ForjBot, s", "MarkItDown, s", "Faster by"],
        [[f"PDF, {PAGES} pages", seconds["pdf"], peer, f"{peer / seconds['pdf']:.0f}×"]],
    )
    print()
    print_table(["File", "Size", "Time, s", "Time at 10 times the size, s", "Growth"], growth)


if __name__ == "__main__":
    main()
