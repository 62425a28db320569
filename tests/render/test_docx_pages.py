"""The page numbers that Word's contents show before any update."""

import re

import pytest

from reportgen.document.blocks import Look
from tests.render.editable_samples import pdf_text, through_libreoffice
from tests.render.journal_samples import journal
from tests.render.pages import report
from tests.render.test_docx import W, find, written


@pytest.mark.parametrize(
    "document",
    [report(Look(), 3), report(Look(style="apa", paper="letter"), 3), journal()],
    ids=["a4", "apa", "turned"],
)
def test_the_contents_give_the_pages_that_libreoffice_sets(tmp_path, document):
    content = written(document)
    (tmp_path / "report.docx").write_bytes(content)
    pages = pdf_text(through_libreoffice(tmp_path / "report.docx")).split("\f")
    lines = [{re.sub(r"\s", "", line) for line in page.splitlines()} for page in pages]
    entries = [link.xpath(".//w:t/text()", namespaces=W) for link in find(content, "//w:sdt//w:hyperlink")]
    assert len(entries) > 3 and int(entries[-1][-1]) > 5
    for *heading, page in entries:
        title = re.sub(r"\s", "", "".join(heading))
        assert title in lines[int(page) - 1] and title + page in lines[0]


def test_the_numbers_are_live_fields_and_nothing_asks_for_an_update():
    content = written(journal())
    assert sum("PAGEREF" in code for code in find(content, "//w:sdt//w:instrText/text()")) == 4
    assert not find(content, "//@w:dirty | //@page-of") and not find(content, "//w:updateFields", "settings")
