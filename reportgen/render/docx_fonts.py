"""Fonts inside a Word file, so that it looks the same where they are not installed."""

from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from uuid import UUID

import uharfbuzz as hb
from fontTools.ttLib import TTFont

from reportgen.figures.fonts import Typeface, face

_STYLES = ("Regular", "Bold", "Italic", "Bold Italic")
# Latin, Greek, punctuation and currencies are kept whether used or not, for whoever edits the file.
_FOR_EDITING = {*range(0x20, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x20C0), *range(0x2190, 0x2266)}
_LICENCE_BITS, _EDITABLE = 0x30E, 0x008  # of OS/2 fsType


@dataclass(frozen=True)
class Embedded:
    style: str
    key: str
    content: bytes


def embedded(family: Typeface, text: set[str]) -> list[Embedded]:
    """The family's own styles. Word slants or thickens the regular face for the others."""
    files = family.files
    return [
        _obfuscated(_STYLES[index], _restyled(_subset(file, text), family.name, index))
        for index, file in enumerate(files)
        if files.index(file) == index and _embeddable(file)
    ]


def _embeddable(file: Path) -> bool:
    """Word reads only TrueType outlines, and a font's maker says whether it may travel in an editable file."""
    font = face(file).font.face
    licence = int.from_bytes(font.reference_table("OS/2").data[8:10]) & _LICENCE_BITS
    return {"glyf", "OS/2"} <= set(font.table_tags) and licence in (0, _EDITABLE)


def _subset(file: Path, text: set[str]) -> bytes:
    wanted = hb.SubsetInput()
    wanted.unicode_set.update(_FOR_EDITING | set(map(ord, text)))
    wanted.flags = hb.SubsetFlags.NAME_LEGACY
    return hb.subset(face(file).font.face, wanted).blob.data


def _restyled(content: bytes, family: str, index: int) -> bytes:
    """Word finds a style by the names and flags in the file, so a semibold that serves as bold must say so."""
    font, bold, italic = TTFont(BytesIO(content), recalcBBoxes=False, recalcTimestamp=False), index % 2, index // 2
    for name_id, name in {1: family, 2: _STYLES[index]}.items():
        font["name"].removeNames(nameID=name_id)
        font["name"].setName(name, name_id, 3, 1, 0x409)
    font["head"].macStyle = index
    font["OS/2"].usWeightClass = 700 if bold else 400
    font["OS/2"].fsSelection = font["OS/2"].fsSelection & ~0x61 | (italic | bold << 5 or 0x40)
    output = BytesIO()
    font.save(output)
    return output.getvalue()


def _obfuscated(style: str, content: bytes) -> Embedded:
    """The format requires the first 32 bytes to be XORed with the key, read backwards."""
    key = UUID(bytes=sha256(content).digest()[:16])
    head = bytes(byte ^ mask for byte, mask in zip(content[:32], key.bytes[::-1] * 2, strict=True))
    return Embedded(style.replace(" ", ""), f"{{{key}}}".upper(), head + content[32:])
