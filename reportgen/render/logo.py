"""A brand's logo, checked so that it can neither leave a gap nor pull in another file."""

import re
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

from reportgen.errors import InputError

_SVG = "{http://www.w3.org/2000/svg}svg"
_OUTSIDE_IN_CSS = re.compile(r"""@import[^;]*|url\(\s*+["']?+(?!#|data:)[^)]*\)""")


def logo_uri(file: Path | None) -> str:
    if file is None:
        return ""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"brand.logo: can't read {file} ({error.strerror}). Check the path.") from None
    media_type = _svg_type(file, content) if file.suffix.lower() == ".svg" else _raster_type(file, content)
    return data_uri(media_type, content)


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _raster_type(file: Path, content: bytes) -> str:
    from PIL import Image

    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG"]) as image:
            image.load()
            return "image/png" if image.format == "PNG" else "image/jpeg"
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"brand.logo: {file} is not a readable PNG, JPEG or SVG. Export it again as one.") from None


def _svg_type(file: Path, content: bytes) -> str:
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise InputError(f"brand.logo: {file} is not valid SVG ({error}). Export it again.") from None
    if root.tag != _SVG:
        raise InputError(f"brand.logo: {file} has no <svg> root in the SVG namespace. Export it again.")
    for element in root.iter():
        outside = _OUTSIDE_IN_CSS.findall(" ".join([element.text or "", *element.attrib.values()]))
        if not element.tag.endswith("}a"):
            links = (value for name, value in element.items() if name.endswith("href"))
            outside += [link for link in links if not link.startswith(("#", "data:"))]
        if outside:
            raise InputError(
                f"brand.logo: {file} refers to {outside[0]}, and a report fetches nothing. "
                "Embed it in the SVG, or use a PNG."
            )
    return "image/svg+xml"
