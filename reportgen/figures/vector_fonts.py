"""The fonts of PDF drawings: subsets, addressed by glyph number, with a map back to the characters."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import pydyf
import uharfbuzz as hb

from reportgen.document.blocks import Look
from reportgen.figures.fonts import face, runs
from reportgen.figures.marks import Label

_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class EmbeddedFonts:
    def __init__(self, look: Look) -> None:
        self.look = look
        self.used: dict[Path, dict[int, str]] = {}

    def encode(self, label: Label) -> Iterator[tuple[str, str]]:
        """Each run of a label as a font's resource name and its glyph numbers in hexadecimal."""
        for file, text in runs(label.text, self.look, label.type.bold):
            glyphs = [face(file).font.get_nominal_glyph(ord(character)) for character in text]
            self.used.setdefault(file, {}).update(zip(glyphs, text, strict=True))
            yield f"f{list(self.used).index(file)}", "".join(f"{glyph:04x}" for glyph in glyphs)

    def add_to(self, pdf: pydyf.PDF) -> pydyf.Dictionary:
        """Embed all that has been encoded, and return the font resources."""
        return pydyf.Dictionary({f"f{index}": _embed(pdf, *used) for index, used in enumerate(self.used.items())})


def _embed(pdf: pydyf.PDF, file: Path, characters: dict[int, str]) -> bytes:
    def added(item: pydyf.Object) -> bytes:
        pdf.add_object(item)
        return item.reference

    font, wanted = face(file).font, hb.SubsetInput()
    wanted.glyph_set.update(set(characters))
    wanted.drop_table_tag_set.update({int.from_bytes(tag) for tag in (b"GSUB", b"GPOS")})
    wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NO_HINTING
    program = hb.subset(font.face, wanted).blob.data
    is_cff, scale = program.startswith(b"OTTO"), 1000 / font.face.upem
    subset_tag = "".join(chr(ord("A") + byte % 26) for byte in sha256(program).digest()[:6])
    name = f"/{subset_tag}+{''.join(filter(str.isalnum, file.stem.encode('ascii', 'ignore').decode()))}"
    extents = font.get_font_extents("ltr")
    ascent, descent = round(extents.ascender * scale), round(extents.descender * scale)

    outlines = pydyf.Stream([program], {"Subtype": "/OpenType"} if is_cff else {"Length1": len(program)}, compress=True)
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "Flags": 4,
        "FontBBox": pydyf.Array([-500, descent, 1500, ascent]),
        "ItalicAngle": 0,
        "Ascent": ascent,
        "Descent": descent,
        "CapHeight": 700,
        "StemV": 80,
        "FontFile3" if is_cff else "FontFile2": added(outlines),
    }
    glyphs = {
        "Type": "/Font",
        "Subtype": "/CIDFontType0" if is_cff else "/CIDFontType2",
        "BaseFont": name,
        "CIDSystemInfo": "<</Registry (Adobe) /Ordering (Identity) /Supplement 0>>",
        "CIDToGIDMap": "/Identity",
        "W": pydyf.Array(f"{glyph} [{font.get_glyph_h_advance(glyph) * scale:g}]" for glyph in characters),
        "FontDescriptor": added(pydyf.Dictionary(descriptor)),
    }
    pairs = (f"1 beginbfchar <{n:04x}> <{text.encode('utf-16-be').hex()}> endbfchar" for n, text in characters.items())
    composite = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": name,
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([added(pydyf.Dictionary(glyphs))]),
        "ToUnicode": added(pydyf.Stream([_TO_UNICODE.format("\n".join(pairs))], compress=True)),
    }
    return added(pydyf.Dictionary(composite))
