"""From a config to every format, and back."""

import html
import io
import json
import re
import shutil
import subprocess

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from reportgen.document.blocks import Figure
from tests.compose.reports import build, of_kind

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
FORMATS = ["html", "pdf", "docx", "tex", "xlsx"]
AWKWARD = r"=1+1 <b> & $5 to $10 _x % \input {{ x }}"
TEX = {r"\textbackslash{}": "\\", r"\textless{}": "<", r"\textgreater{}": ">", r"\textminus{}": "−"}


def pdf_text(content, *options):
    command = ["pdftotext", *options, "-", "-"]
    return subprocess.run(command, input=content, capture_output=True, check=True).stdout.decode()


def cells(files):
    book = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]


def text_of(files, format):
    content = files[f"report.{format}"]
    if format == "html":
        text = html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", "", re.sub("</t[dh]>", " ", content.decode())))
    elif format == "pdf":
        text = pdf_text(content, "-raw")
    elif format == "docx":
        paragraphs = docx.Document(io.BytesIO(content)).element.xpath("//w:p")
        text = " ".join(paragraph.text for paragraph in paragraphs)
    elif format == "tex":
        text = " ".join(files[name].decode() for name in files if name.endswith(".tex"))
        text = re.sub(r"\\allowbreak(\{\})?|\\-", "", text)
        for command, sign in TEX.items():
            text = text.replace(command, sign)
        text = re.sub(r"\\([&$_%{}])", r"\1", text)
    else:
        title = openpyxl.load_workbook(io.BytesIO(content)).properties.title
        text = " ".join([title, *(str(cell.value) for cell in cells(files))])
    return " ".join(text.split())


def squeezed(text):
    return re.sub(r"[\s\u00ad\u200b]", "", text)


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(4)
    data = pd.DataFrame({"x": rng.normal(size=90), "g": ["a", "b", f"{AWKWARD} level"] * 30})
    data["y"] = 9 - 2 * data.x + 3 * (data.g == "b") + rng.normal(size=90)
    variables = {"x": {"label": f"{AWKWARD} label"}, "y": {"unit": f"{AWKWARD} U1"}}
    model = {"formula": "y ~ x + g", "predict": [{"x": 0.5, "g": "b"}]}
    report = build(model, data=data, variables=variables, title=f"{AWKWARD} title")
    files, failures = report.files(["json", *FORMATS])
    assert not failures
    return report, files


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_numbers_of_the_results(awkward, format):
    model = json.loads(awkward[1]["results.json"])["models"][0]
    wanted = [(row[key], 3) for row in model["coefficients"] for key in ("estimate", "std_error")]
    wanted += [(model["predictions"][0][key], 2) for key in ("estimate", "conf_low", "conf_high", "pred_high")]
    if format == "xlsx":
        stored = [cell.value for cell in cells(awkward[1]) if cell.data_type == "n"]
        assert all(pytest.approx(value, rel=1e-14) in stored for value, _ in wanted)
    else:
        text = re.sub(r"\$-\$|\\ensuremath\{-\}|−", "-", text_of(awkward[1], format))
        printed = set(re.findall(r"-?\d+\.\d+", text))
        assert {f"{value:.{places}f}" for value, places in wanted} <= printed


@pytest.mark.parametrize("format", FORMATS)
def test_text_stays_text(awkward, format):
    text = squeezed(text_of(awkward[1], format))
    assert [role for role in ("title", "label", "U1", "level") if squeezed(AWKWARD + role) not in text] == []


def test_no_cell_is_a_formula_and_no_label_is_markup(awkward):
    assert not any(cell.data_type == "f" for cell in cells(awkward[1]))
    assert b"<b> &" not in awkward[1]["report.html"]
    assert not any(b" \\input {" in content for name, content in awkward[1].items() if name.endswith(".tex"))


def test_text_stays_text_in_figures(awkward):
    report, files = awkward
    figures = [content for name, content in files.items() if name.endswith(".pdf") and "/" in name]
    assert len(figures) == len(of_kind(report.document, Figure))
    text = squeezed("".join(pdf_text(content, "-raw") for content in figures))
    assert [role for role in ("label", "U1", "level") if squeezed(AWKWARD + role) not in text] == []


def crowded():
    rng = np.random.default_rng(5)
    data = pd.DataFrame(rng.normal(size=(1200, 12)), columns=[f"x{i}" for i in range(12)])
    data["y"] = data.sum(axis=1) * 1000 + rng.normal(size=1200) * 3000
    data["site"] = [f"site {i % 200:03}" for i in range(1200)]
    label = "share of households in the district that reported no reliable access to piped water in wave {}"
    variables = {f"x{i}": {"label": label.format("ABCDEFGHIJKL"[i])} for i in range(12)}
    formulas = [f"y ~ {' + '.join(list(variables)[:count])}" for count in range(1, 12)]
    return build(*formulas, "y ~ x11 + site", data=data, variables=variables, sections=["comparison"])


def test_twelve_models_two_hundred_levels_and_long_labels_reach_the_pdf_whole():
    report = crowded()
    text = text_of(report.files(["pdf"])[0], "pdf")
    assert set(re.findall(r"site \d{3}", text)) == {f"site {i:03}" for i in range(200)}
    for spec in report.study.config.variables.values():
        assert squeezed(spec.label[1:]) in squeezed(text)
    printed = np.array([float(n) for n in re.findall(r"-?\d+\.?\d*", text.replace(",", "").replace("−", "-"))])
    rows = report.coefficients
    assert rows.model.nunique() == 12
    assert all(np.abs(printed - value).min() <= 0.5 for value in (*rows.estimate, *rows.std_error))
