"""A brand's logo as a PNG, the one kind of image that Word and every TeX engine can both place."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from reportgen.document.blocks import Look
from reportgen.errors import InputError
from reportgen.render.logo import logo_uri

_PIXELS = (1600, 400)  # over 600 to the inch beside a title


@dataclass(frozen=True)
class Logo:
    png: bytes
    aspect: float

    def within(self, width: float, height: float) -> tuple[float, float]:
        height = min(height, width / self.aspect)
        return height * self.aspect, height


def logo_image(look: Look) -> Logo | None:
    file = look.brand.logo
    if file is None:
        return None
    uri = logo_uri(file)
    image = _drawn(uri, file, look) if uri.startswith("data:image/svg") else _opened(file)
    image.thumbnail(_PIXELS)
    png = BytesIO()
    image.save(png, "PNG")
    return Logo(png.getvalue(), image.width / image.height)


def _opened(file: Path) -> Image.Image:
    with Image.open(file) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.info.clear()  # a CMYK profile would be wrong for the converted pixels
    return upright


def _drawn(uri: str, file: Path, look: Look) -> Image.Image:
    """The PDF's own typesetter draws an SVG, so that it looks the same in every format."""
    from pypdfium2 import PdfDocument

    from reportgen.render.pdf import sole_typesetter

    box = "{}pt {}pt".format(*_PIXELS)
    page = (
        f'<html lang="en"><title>logo</title><style>@page {{ size: {box}; margin: 0 }} body {{ margin: 0 }}'
        f"img {{ display: block; width: {_PIXELS[0]}pt; height: {_PIXELS[1]}pt; object-fit: contain }}</style>"
        f'<img alt="logo" src="{uri}">'
    )
    with sole_typesetter() as typesetter, PdfDocument(typesetter.typeset(page, "", look)) as pdf:
        image = pdf[0].render(fill_color=(255, 255, 255, 0)).to_pil().convert("RGBA")
    if not (drawn := image.getbbox()):
        raise InputError(f"brand.logo: {file} draws nothing. Export it again, or use a PNG.")
    return image.crop(drawn)
