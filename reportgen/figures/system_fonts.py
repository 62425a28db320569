"""Fonts installed on this machine, for the characters of a document that ours and the brand's lack."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from reportgen.document.blocks import Document, strings_in
from reportgen.figures.fonts import missing_characters


def with_fallback_fonts(document: Document, *others: object) -> Document:
    """The machine's fonts are searched only if a character needs it, in the document or in `others` of its look."""
    look = document.look
    text = "".join([*strings_in((document, *others)), *_template_texts(look.templates)])
    if not (missing := missing_characters(text, look)):
        return document
    return replace(document, look=replace(look, fallback_fonts=look.fallback_fonts + _covering(missing)))


def _template_texts(folder: Path | None) -> Iterator[str]:
    files = [*folder.glob("*.html"), *folder.glob("tex/*.j2")] if folder else []
    return (file.read_text("utf-8", "ignore") for file in files if file.is_file())


def _covering(characters: set[str]) -> tuple[tuple[Path, ...], ...]:
    """Each family is the one that has most of the characters still lacking, so that a script gets one design."""
    chosen = []
    lacking, installed = set(map(ord, characters)), _installed()
    while lacking:
        held = {files: {code for code in lacking if code in codes} for files, codes in installed.items()}
        best = max(held, key=lambda files: len(held[files]), default=())
        if not held.get(best):
            break
        chosen.append(best)
        lacking -= held[best]
    return tuple(chosen)


@cache
def _installed() -> dict[tuple[Path, ...], hb.Set]:
    """Each family's regular file and any bold one, with the code points of the first."""
    from matplotlib.font_manager import findSystemFonts

    upright: dict[str, dict[float, tuple[Path, hb.Face]]] = {}
    for file in sorted(findSystemFonts()):
        try:
            outlines = hb.Face(hb.Blob.from_file_path(file))
        except hb.HarfBuzzError:
            continue
        name, style = outlines.get_name(hb.OTNameIdPredefined.FONT_FAMILY), hb.Font(outlines).get_style_value
        # Bitmaps can't be embedded, and macOS's LastResort has only a placeholder for each character.
        drawable = {"glyf", "CFF "} & set(outlines.table_tags) and "LastResort" not in file
        if name and drawable and not style(hb.StyleTag.ITALIC):
            upright.setdefault(name, {}).setdefault(style(hb.StyleTag.WEIGHT), (Path(file), outlines))
    found: dict[tuple[Path, ...], hb.Set] = {}
    for weights in upright.values():
        regular, outlines = weights[min(weights, key=lambda weight: abs(weight - 400))]
        found[(regular, weights[700][0]) if 700 in weights else (regular,)] = outlines.unicodes
    return found
