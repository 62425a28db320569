import random
import re

import pytest

from reportgen.document.blocks import Brand, Look, Paragraph, Span
from reportgen.errors import InputError, OutputError
from reportgen.figures.fonts import SANS
from reportgen.render.tex import write_tex
from reportgen.render.tex_text import beyond_latin, escape
from tests.render.editable_samples import (
    AWKWARD,
    SVG,
    SYMBOLS,
    comparison,
    drawn,
    everywhere,
    holding,
    pdf_text,
    readings,
    report,
    run,
)


def save(document, folder):
    files = write_tex(document, drawn(document, "pdf"))
    for path, content in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content)
    return files


def compiled(folder, engine="pdflatex", name="report", passes=1):
    """The text of a PDF that was set with no error, missing glyph or line that sticks out."""
    for _ in range(passes):
        result = run(engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name, folder=folder)
        assert result.returncode == 0, result.stdout[-1500:]
    assert not re.findall("Overfull.*|Missing character.*", (folder / f"{name}.log").read_text(errors="replace"))
    return pdf_text(folder / f"{name}.pdf")


def test_each_table_and_figure_is_a_file_and_the_bytes_repeat(tmp_path):
    files = save(report(), tmp_path)
    assert set(files) == {"report.tex", "tables/table-1.tex", "tables/table-2.tex", "figures/figure-1.pdf"}
    assert files == save(report(), tmp_path)


@pytest.mark.parametrize(
    ("engine", "look"),
    [
        ("pdflatex", Look(style="aea")),
        ("pdflatex", Look("update", paper="letter")),
        ("xelatex", Look(style="apa", language="de", decimal_mark=",", group_mark=".")),
        ("lualatex", Look("brief")),
    ],
)
def test_the_document_compiles_with_every_number(tmp_path, engine, look):
    save(report(look), tmp_path)
    text = compiled(tmp_path, engine, passes=1 + (engine == "pdflatex"))
    cells = [cell for row in comparison(look=look).rows for cell in row.cells[1:]]
    assert all(cell.text in text and cell.below in text for cell in cells)
    assert "„Größe“" in text and re.search("Table A2", text, re.IGNORECASE)


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_text_stays_text(tmp_path, engine):
    save(everywhere(AWKWARD), tmp_path)
    text = compiled(tmp_path, engine, passes=2).replace(" ", "")
    assert [awkward for awkward in AWKWARD if text.count(awkward.replace(" ", "")) < 14] == []


def test_random_punctuation_and_control_characters_compile(tmp_path):
    draws = random.Random(2)
    alphabet = [*map(chr, range(0x30)), *":;<=>?@[\\]^_`{|}~ab1\x7f\x85\u2028\u200b\u00ad", *SYMBOLS]
    save(everywhere(["".join(draws.choices(alphabet, k=draws.randrange(40))) for _ in range(40)]), tmp_path)
    compiled(tmp_path, passes=2)


@pytest.mark.parametrize(
    ("engine", "template"), [("pdflatex", "appendix"), ("pdflatex", "brief"), ("xelatex", "brief")]
)
def test_every_character_that_passes_for_latin_has_a_glyph(tmp_path, engine, template):
    latin = [character for character in map(chr, range(0x20, 0x2300)) if not beyond_latin(escape(character))]
    faces = ({}, {"bold": True}, {"italic": True}, {"code": True})
    save(holding(*(Paragraph((Span(" ".join(latin), **face),)) for face in faces), look=Look(template)), tmp_path)
    compiled(tmp_path, engine)


def test_tables_fit_a_narrower_manuscript_with_only_the_packages_they_name(tmp_path):
    tables = (comparison("table-1", 5, 200), readings(), comparison("table-3", 6, intervals=True))
    files = save(holding(*tables), tmp_path)
    packages = "".join(
        re.findall(
            r"\\usepackage(?:\[\w+\])?\{.*?\}", b"".join(files[f"tables/table-{n}.tex"] for n in (1, 2)).decode()
        )
    )
    inputs = "".join(rf"\input{{tables/{table.anchor}}}" for table in tables)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{packages}\begin{{document}}{inputs}\end{{document}}"
    )
    text = compiled(tmp_path, name="paper", passes=2)
    assert set(re.findall(r"Sector (\d+)", text)) == {str(row) for row in range(198)}
    assert all("Union member" in page for page in text.split("\f") if "Sector" in page)


def test_decimal_marks_line_up(tmp_path):
    save(holding(comparison(models=1, rows=40)), tmp_path)
    compiled(tmp_path)
    boxes = run("pdftotext", "-bbox", "report.pdf", "-", folder=tmp_path).stdout
    ends = [float(end) for end in re.findall(r'xMax="([\d.]+)"[^>]*>−?\d+\.\d{3}<', boxes)]
    assert len(ends) > 5 and max(ends) - min(ends) < 0.1


@pytest.mark.parametrize("engine", ["lualatex", "xelatex"])
def test_a_brand_and_other_scripts_bring_their_fonts(tmp_path, engine):
    (tmp_path / "mark.svg").write_text(SVG)
    brand = Brand(tmp_path / "mark.svg", ("#7a1f3d",), (SANS.regular,), "R&D 100%")
    words = Paragraph((Span("Москва Việt ✓ "), Span("Київ", bold=True, code=True)))
    save(report(Look("brief", brand=brand), (words,)), tmp_path)
    text = compiled(tmp_path, engine)
    assert all(word in text for word in ("Москва", "Việt", "✓", "Київ", "R&D 100%"))
    assert "Lato" in run("pdffonts", "report.pdf", folder=tmp_path).stdout


def test_a_glyph_is_never_dropped_in_silence(tmp_path):
    save(holding(Paragraph((Span("Москва"),))), tmp_path)
    assert "Compile it with lualatex" in run("pdflatex", "-halt-on-error", "report", folder=tmp_path).stdout.replace(
        "\n", ""
    )
    with pytest.raises(OutputError, match="U\\+6771"):
        write_tex(holding(Paragraph((Span("東京"),))), {})


def test_a_users_template_extends_ours(tmp_path):
    (tmp_path / "tex").mkdir()
    template = tmp_path / "tex" / "report.tex.j2"
    ours = '<% extends "reportgen/tex/report.tex.j2" %>'
    template.write_text(ours + r"<% block preamble %>\newcommand{\name}{<< title >>}<% endblock %>")
    source = write_tex(holding(title="5%", look=Look(templates=tmp_path)), {})["report.tex"].decode()
    assert r"\newcommand{\name}{5\%}" in source
    (tmp_path / "broken" / "tex").mkdir(parents=True)
    (tmp_path / "broken" / "tex" / "title.tex.j2").write_text("\n<< titel >>")
    with pytest.raises(InputError, match=r"title\.tex\.j2, line 2"):
        write_tex(holding(look=Look(templates=tmp_path / "broken")), {})
