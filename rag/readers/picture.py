"""An image file: read by OCR, and kept as a figure that the bot can send."""

import re
from pathlib import PurePosixPath

from PIL import Image, ImageSequence

from rag.readers import limits, ocr
from rag.readers.blocks import ReadError, Reading, listed
from rag.readers.figures import PICTURE_FORMATS, flatten, make_figure
from rag.readers.layout import flow
from rag.readers.scans import read_scan

_OCR_SIDE = 4200
_PAGE_POINTS = 842  # resolutions stated in files are mostly wrong, so the longer side is taken for an A4 page's


def read(reading: Reading) -> None:
    try:
        source = Image.open(reading.path, formats=PICTURE_FORMATS)
    except Image.DecompressionBombError as error:
        raise ReadError(f"The image is too large: the limit is {limits.MAX_PIXELS // 10**6} megapixels.") from error
    with source:
        count = getattr(source, "n_frames", 1) if source.format == "TIFF" else 1
        limits.check_pages(count)
        source.load()  # a damaged file fails here
        if not ocr.available():
            raise ReadError(f"The image is unread ({count} of {count} pages): it needs OCR. {ocr.INSTALL_HINT}")
        if count > 1:
            _read_pages(source, count, reading)
        else:
            _read_single(flatten(source), reading)


def _scan(image: Image.Image, reading: Reading, page: int | None) -> flow.Page | None:
    side = max(image.size)
    factor = min(3, 2400 / side) if side < 1800 else min(1, _OCR_SIDE / side)
    image = image.resize(
        (max(1, round(image.width * factor)), max(1, round(image.height * factor))), Image.Resampling.LANCZOS
    )
    return read_scan(image, reading, page, [], max(max(image.size) / _PAGE_POINTS, 2.5))


def _read_single(image: Image.Image, reading: Reading) -> None:
    page = _scan(image, reading, None)
    figure = make_figure(image, reading)
    if figure:
        figure.caption = re.sub(r"[_\s]+", " ", PurePosixPath(reading.name).stem)
        figure.text = "" if page else ocr.read_labels(image, reading)
        reading.blocks.append(figure)
    if page:
        reading.blocks += flow.into_blocks([page])
    elif figure and not figure.text:
        reading.warn(
            "OCR found no text in the image. It can be found by its file name, or by a vision model's description."
        )


def _read_pages(source: Image.Image, count: int, reading: Reading) -> None:
    reading.pages = count
    pages, unread = [], []
    for number, frame in enumerate(ImageSequence.Iterator(source), 1):
        reading.progress(number - 1, count)
        if page := _scan(flatten(frame), reading, number):
            pages.append(page)
        else:
            unread.append(str(number))
    if unread:
        reading.warn(f"{len(unread)} of {count} pages unread (page {listed(unread)}). OCR found no legible text there.")
    reading.blocks += flow.into_blocks(pages)
