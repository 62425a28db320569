"""Reports to test on, each fitted once, and ways to read their text."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from reportgen.document.blocks import Callout, Figure, Items, Paragraph, Section, Table

ROOT = Path(__file__).parents[2]
# An update needs a database and an earlier run, so it has tests of its own.
EXAMPLES = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml") if "template: update" not in path.read_text())


def simulated(seed=0, n=240):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({name: rng.normal(size=n) for name in ("x", "z", "noise", "w1", "w2")})
    data["unit"], data["time"] = np.arange(n) // 8, 2001 + np.arange(n) % 8
    data["treated"] = (data.unit < 12).astype(int)
    data["arm"], data["kind"] = rng.choice(["control", "pill"], n), rng.choice(["a", "b", "c"], n)
    data["y"] = 20 + 2 * data.x - data.z + 1.5 * (data.arm == "pill") + rng.normal(size=n)
    data["won"] = (data.x + rng.logistic(size=n) > 0).astype(int)
    data["visits"] = rng.poisson(np.exp(1 + data.x / 2 + rng.normal(size=n)))
    data["price"] = data.w1 + data.w2 + rng.normal(size=n)
    data["size"] = np.exp(1.5 * data.w1)
    data["day"] = pd.date_range("2020-01-01", periods=n)
    data["drift"] = rng.normal(size=n).cumsum()
    data["gappy"] = data.z.where(np.arange(n) % 7 > 0)
    return data


def build(*models, data=None, **settings):
    models = [{"formula": model} if isinstance(model, str) else model for model in models]
    return reportgen.build({"models": models, **settings}, simulated() if data is None else data)


@cache
def example(name):
    return reportgen.build(ROOT / "configs" / f"{name}.yaml")


@cache
def unusual():
    """Designs and faults that the example configs lack."""
    data = simulated().assign(
        twin=lambda d: d.x + d.noise / 30,
        flipped=lambda d: d.won.where(d.kind == "a", 1 - d.won),
        twice=lambda d: 2 * d.x,
        in_a=lambda d: (d.kind == "a") * 1,
        in_b=lambda d: (d.kind == "b") * 1,
        cell=lambda d: d.kind.where((d.kind != "c") | (d.arm == "pill"), "a"),
    )
    return build(
        {"formula": "y ~ x + arm + z", "focus": ["x", "arm"], "causal": "Both were assigned at random"},
        {"formula": "y ~ z", "did": {"group": "treated", "unit": "unit", "time": "time", "start": 2005}},
        {"formula": "y ~ price + x", "instruments": {"price": ["w1", "w2"]}},
        {"formula": "y ~ gappy + I(x > 0)", "filter": "kind in ['a', 'b'] or not z < -0.5"},
        {"formula": "drift ~ day", "se": {"newey_west": "day"}},
        {"formula": "won ~ x * kind", "family": "probit"},
        {"formula": "won ~ arm * treated", "family": "logit"},
        {"formula": "flipped ~ x * kind", "family": "logit"},
        {"formula": "visits ~ size", "family": "poisson", "se": "classical"},
        "sqrt(size) ~ noise + I(noise^2)",
        "z ~ arm * cell",
        "y ~ x + twin + in_a + in_b",
        "twice ~ x",
        data=data,
    )


def restyled(report, **settings):
    """The same fits under other words and looks."""
    study = replace(report.study, config=report.study.config.model_copy(update=settings))
    return replace(report, study=study)


def of_kind(document, kind):
    return [block for block in document.blocks() if isinstance(block, kind)]


def plain(spans):
    return "".join(span.text for span in spans)


def prose(document):
    """Running text, without table cells and notes, which may repeat because a table also stands alone."""
    for block in document.blocks():
        if isinstance(block, Paragraph) and block.role != "equation":
            yield plain(block.text[1:] if block.text[0].bold and block.text[0].text.endswith(". ") else block.text)
        elif isinstance(block, Items):
            yield from map(plain, block.items)
        elif isinstance(block, Callout):
            yield block.text
        elif isinstance(block, Figure):
            yield from (block.caption, block.note)


def sentences(document):
    return [part for text in prose(document) for part in re.split(r"(?<=\.) (?=[A-ZÄÖÜ„\d])", text) if part]


def all_text(document):
    texts = [document.title, *prose(document), *(section.title for section in of_kind(document, Section))]
    for table in of_kind(document, Table):
        texts += [table.caption, table.note, *(column.header for column in table.columns)]
        texts += [text for row in table.rows for cell in row.cells for text in (cell.text, cell.below)]
    return "\n".join(texts)
