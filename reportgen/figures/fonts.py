"""The typefaces of a look: their files, and the characters that they have."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from reportgen.document.blocks import Look
from reportgen.errors import InputError, OutputError


@dataclass(frozen=True)
class Typeface:
    """`name` is the one in the files. A style that a brand's font lacks has the file of its nearest style."""

    name: str
    regular: Path
    bold: Path
    italic: Path
    bold_italic: Path

    @property
    def files(self) -> tuple[Path, ...]:
        return self.regular, self.bold, self.italic, self.bold_italic

    def file(self, bold: bool, italic: bool = False) -> Path:
        return self.files[bold + 2 * italic]


class Face(NamedTuple):
    font: hb.Font
    characters: frozenset[str]


def _bundled(name: str, package: str, pattern: str, *styles: str) -> Typeface:
    spec = find_spec(package)  # finds the folder without importing the package
    assert spec and spec.origin, f"{package} is not installed"
    return Typeface(name, *(Path(spec.origin).parent / pattern.format(style) for style in styles))


_MATPLOTLIB = "mpl-data/fonts/ttf/"
_SERIF_STYLES = ("Regular", "Semibold", "It", "SemiboldIt")
SERIF = _bundled("Source Serif Pro", "font_source_serif_pro", "files/SourceSerifPro-{}.ttf", *_SERIF_STYLES)
SANS = _bundled("Lato", "fontpkg_lato", "files/Lato-{}.ttf", "Regular", "Bold", "Italic", "BoldItalic")
STIX = _bundled("STIXGeneral", "matplotlib", _MATPLOTLIB + "STIXGeneral{}.ttf", "", "Bol", "Italic", "BolIta")
DEJAVU = _bundled(
    "DejaVu Sans", "matplotlib", _MATPLOTLIB + "DejaVuSans{}.ttf", "", "-Bold", "-Oblique", "-BoldOblique"
)


def families(look: Look) -> tuple[Typeface, ...]:
    """The family of the text, then those that supply the characters it lacks."""
    ours = (SERIF, STIX, DEJAVU) if look.template == "appendix" else (SANS, DEJAVU)
    brand = [_family(look.brand.fonts)] if look.brand.fonts else []
    return (*brand, *ours, *map(_family, look.fallback_fonts))


def heading_family(look: Look) -> Typeface:
    """Serif headlines stand over sans-serif text, unless the brand has a font of its own."""
    return families(look)[0] if look.brand.fonts else SERIF


@cache
def _family(files: tuple[Path, ...]) -> Typeface:
    styles: dict[tuple[bool, bool], Path] = {}
    for file in files[1:]:
        style = face(file).font.get_style_value
        styles.setdefault((style(hb.StyleTag.WEIGHT) > 450, style(hb.StyleTag.ITALIC) > 0), file)
    regular = files[0]
    bold, italic = styles.get((True, False), regular), styles.get((False, True), regular)
    name = face(regular).font.face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or regular.stem
    return Typeface(name, regular, bold, italic, styles.get((True, True), bold))


@cache
def face(file: Path) -> Face:
    try:
        outlines = hb.Face(file.read_bytes())
    except OSError as error:
        raise InputError(f"brand.font: can't read {file} ({error.strerror}). Check the path.") from None
    if not outlines.glyph_count or not outlines.unicodes:
        raise InputError(f"brand.font: {file} is not a TrueType or OpenType font. Give a .ttf or .otf file.")
    return Face(hb.Font(outlines), frozenset(map(chr, outlines.unicodes)))


def is_truetype(file: Path) -> bool:
    return "glyf" in face(file).font.face.table_tags


def css_name(family: Typeface) -> str:
    """The name under which a page embeds a family. No installed font has it, so none can stand in."""
    return "Report-" + "".join(filter(str.isalnum, family.name))


def is_visible(character: str) -> bool:
    """Spaces, joiners and variation selectors need no glyph."""
    return not (character.isspace() or unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f")


def share_out(
    text: str, chain: Iterable[Typeface], bold: bool = False, italic: bool = False
) -> dict[Typeface, set[str]]:
    """The characters that each family sets in one style: those that no earlier family has."""
    shares, remaining = {}, set(text)
    for family in chain:
        if taken := remaining & face(family.file(bold, italic)).characters:
            shares[family] = taken
        remaining = set(filter(is_visible, remaining - taken))
        if not remaining:
            break
    return shares


def missing_characters(text: str, look: Look) -> set[str]:
    return set(filter(is_visible, set(text))).difference(*share_out(text, families(look)).values())


def check_glyphs(text: str, look: Look) -> None:
    """Refuse text that would print with a gap in it."""
    if missing := missing_characters(text, look):
        at = min(map(text.index, missing))
        excerpt = text[max(0, at - 20) : at].rpartition("\n")[2] + text[at : at + 20].partition("\n")[0]
        raise OutputError(
            f"No font has the character {text[at]!r} (U+{ord(text[at]):04X}) in {excerpt.strip()!r}, so print would "
            "show a gap. Install a font that has it, such as one of Noto's, or name one in brand.font."
        )
