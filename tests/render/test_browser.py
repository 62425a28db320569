"""The HTML in headless Chromium. A report runs no scripts, so an outer page frames it and measures it."""

import json
import shutil
import subprocess

import pytest
from lxml import html

from reportgen.document.blocks import Look
from tests.programs import needs
from tests.render.journal_samples import journal
from tests.render.pages import html_of, report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = needs(CHROMIUM or "chromium")
CASES = [(template, width) for template in ("appendix", "brief", "update", "index") for width in (360, 390, 1280)]
JOURNALS = [(f"journal-{template}", width) for template in ("appendix", "brief") for width in (390, 1280)]
MEASURE = """
onload = () => {
  const results = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument;
    const box = e => e.getBoundingClientRect();
    const shown = query => [...page.querySelectorAll(query)].filter(e => box(e).width);
    const outside = (inner, outer) => inner.left < outer.left - 2 || inner.right > outer.right + 2;
    const pixels = e => parseFloat(e.getAttribute("font-size")) * e.ownerSVGElement.getScreenCTM().a;
    const chartText = shown("svg text");
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      figures: shown("figure.chart").length,
      charts: shown("[role=img]").length,
      smallest: Math.min(...chartText.map(pixels)),
      clipped: chartText.filter(e => outside(box(e), box(e.closest("div")))).map(e => e.textContent),
      scrolling: shown(".scroll").filter(e => e.scrollWidth > e.clientWidth).length,
      offscreen: shown("tbody :is(th, td)").filter(e => box(e).right > page.documentElement.clientWidth)
        .map(e => e.closest("figure").querySelector("figcaption").textContent),
      tables: Object.fromEntries(shown(".scroll").map(e => {
        e.scrollLeft = 9999;
        return [e.parentElement.id, {
          hidden: e.scrollWidth - e.clientWidth,
          beyondText: box(e).width - box(page.querySelector("main")).width,
          label: box(e.querySelector("[scope=row]")).left - box(e).left,
          type: parseFloat(getComputedStyle(e.querySelector("td")).fontSize),
        }];
      })),
      links: shown("nav a").length,
      fonts: [...page.fonts].map(font => font.status),
    };
  });
  document.querySelector("pre").textContent = JSON.stringify(results);
};
"""


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    for template in {template for template, _ in CASES}:
        document = report(Look(template=template), models=2)
        (folder / f"{template}.html").write_bytes(html_of(document))
    for template in ("appendix", "brief"):
        (folder / f"journal-{template}.html").write_bytes(html_of(journal(Look(template))))
    frames = "".join(f'<iframe src="{template}.html" width="{width}"></iframe>' for template, width in CASES + JOURNALS)
    (folder / "outer.html").write_text(f"<pre></pre>{frames}<script>{MEASURE}</script>")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--allow-file-access-from-files"]
    command = [CHROMIUM, *flags, f"--user-data-dir={folder}/profile", "--dump-dom", (folder / "outer.html").as_uri()]
    page = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    return dict(zip(CASES + JOURNALS, json.loads(html.fromstring(page).findtext(".//pre")), strict=True))


@pytest.mark.parametrize(("template", "width"), CASES)
def test_the_page_fits_and_its_charts_can_be_read(measured, template, width):
    page = measured[template, width]
    assert page["overflow"] == 0 and page["clipped"] == []
    assert page["charts"] == page["figures"] > 0
    assert page["smallest"] >= 8.5  # pixels
    assert "loaded" in page["fonts"] and "error" not in page["fonts"]
    assert (page["links"] > 0) == (template == "appendix" or (template, width) == ("brief", 1280))
    assert width < 1280 or page["scrolling"] == 0
    assert width == 360 or page["offscreen"] == []


@pytest.mark.parametrize(("name", "width"), JOURNALS)
def test_journal_tables_show_their_numbers_or_keep_their_labels_in_view(measured, name, width):
    page = measured[name, width]
    tables, landscape = page["tables"], ["table-6", "table-7", "table-8"]
    assert page["overflow"] == 0
    assert [anchor for anchor, table in tables.items() if table["hidden"]] == (landscape if width == 390 else [])
    assert all(table["type"] >= 10 and abs(table["label"]) < 1 for table in tables.values())
    assert width == 390 or tables["table-6"]["beyondText"] > 100
