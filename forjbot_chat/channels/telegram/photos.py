"""Figures as Telegram takes them."""

import io

from PIL import Image

_MOST_BYTES = 10_000_000
_MOST_PIXELS_ACROSS_AND_DOWN = 10_000
_LARGEST_RATIO = 20
_SIDE_AFTER_SHRINKING = 2560


def as_photo(content: bytes) -> bytes | None:
    """The image, shrunk if it is too large. None for one that can only go as a file."""
    try:
        with Image.open(io.BytesIO(content)) as image:
            if max(image.size) > _LARGEST_RATIO * min(image.size):
                return None
            fits = len(content) <= _MOST_BYTES and sum(image.size) <= _MOST_PIXELS_ACROSS_AND_DOWN
            if fits and image.format in ("JPEG", "PNG"):
                return content
            image.thumbnail((_SIDE_AFTER_SHRINKING, _SIDE_AFTER_SHRINKING))
            on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    on_white.convert("RGB").save(output := io.BytesIO(), "JPEG", quality=88)
    return output.getvalue()
