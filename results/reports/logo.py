"""A logo as every form can show it."""

import io
from typing import IO

from PIL import Image, ImageOps

from benchsite.base.errors import Refusal

MOST_BYTES = 5 * 2**20
_MOST_PIXELS = 25_000_000
_BOX = (720, 240)


def _refusal(reason: str) -> Refusal:
    return Refusal(f"The logo {reason}", field="logo")


def as_logo(file: IO[bytes]) -> bytes:
    """A small, upright PNG that holds nothing of the original but its pixels."""
    content = file.read(MOST_BYTES + 1)
    too_large = _refusal("is over 5 MB or 25 million pixels. Choose a smaller picture.")
    if len(content) > MOST_BYTES:
        raise too_large
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise _refusal("cannot be read as a picture. Save it as PNG, JPEG, GIF or WebP.") from None
    logo.thumbnail(_BOX)
    logo.info.clear()
    output = io.BytesIO()
    logo.save(output, "PNG")
    return output.getvalue()


def fitting_scale(logo: bytes, width: float, height: float) -> float:
    """The units of width and height that one pixel may take."""
    with Image.open(io.BytesIO(logo)) as picture:
        return min(width / picture.width, height / picture.height)
