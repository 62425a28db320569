import pytest
from fontTools.ttLib import TTFont

from reportgen.document.blocks import Brand, Look
from reportgen.errors import InputError
from reportgen.figures.fonts import DEJAVU, SANS, SERIF, families, share_out
from reportgen.figures.measure import Type


@pytest.mark.parametrize("family", [SERIF, SANS])
def test_our_fonts_have_the_symbols_and_tabular_figures(family):
    font = TTFont(family.regular)
    glyphs = font.getBestCmap()
    assert all(ord(character) in glyphs for character in "−×²³βΔ≥†äöüÄÖÜß„“€")
    assert len({font["hmtx"][glyphs[ord(digit)]][0] for digit in "0123456789"}) == 1


def test_widths_agree_with_fonttools():
    font = TTFont(SERIF.regular)
    units = sum(font["hmtx"][font.getBestCmap()[ord(character)]][0] for character in "Größe −1.5")
    assert Type(Look(), 10).width("Größe −1.5") == pytest.approx(10 * units / font["head"].unitsPerEm)


def test_a_brand_s_faces_are_told_apart_by_their_own_style():
    family = families(Look(brand=Brand(fonts=(DEJAVU.regular, DEJAVU.italic, DEJAVU.bold))))[0]
    assert (family.name, family.bold, family.italic) == ("DejaVu Sans", DEJAVU.bold, DEJAVU.italic)


def test_a_rare_character_comes_from_the_fallback():
    assert share_out("a☃", families(Look(template="brief"))) == {SANS: {"a"}, DEJAVU: {"☃"}}


def test_a_missing_or_broken_font_is_refused(tmp_path):
    (tmp_path / "broken.ttf").write_text("not a font")
    for name, cause in [("absent.ttf", "can't read"), ("broken.ttf", "not a TrueType")]:
        with pytest.raises(InputError, match=f"brand.font: .*{cause}") as caught:
            families(Look(brand=Brand(fonts=(tmp_path / name,))))
        assert name in str(caught.value)
