"""A finished study, as results, a document and files."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from reportgen.cases.scores import Scores
from reportgen.collector import collector_paused
from reportgen.compose.content import Content
from reportgen.compose.deck import deck
from reportgen.compose.report import compose
from reportgen.compose.result_fields import Json
from reportgen.compose.results import results
from reportgen.compose.update import has_no_new_rows
from reportgen.document.blocks import Document
from reportgen.document.slides import Deck
from reportgen.errors import OutputError
from reportgen.publish.staging import publishing
from reportgen.render.formats import write
from reportgen.render.scores import write_csv, write_workbook
from reportgen.run.checks import data_warnings
from reportgen.run.files import make_files
from reportgen.run.request import DEFAULT_FORMATS, checked_formats
from reportgen.run.workers import may_fork, second_process
from reportgen.study.analysis import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INTERVAL = ("estimate", "conf_low", "conf_high")


def _table(key: str, *least_columns: str) -> property:
    """One of the lists in the results, over all models. With no rows, it still has the columns that code selects."""

    def frame(report: "Report") -> pd.DataFrame:
        rows = [{"model": model["name"], **row} for model in report.results["models"] for row in model.get(key, ())]
        return pd.DataFrame(rows, columns=None if rows else ["model", *least_columns])

    return property(frame)


@dataclass(eq=False, repr=False)
class Report:
    """The tables have one row for each row of the lists in `results.json`, and a `model` column."""

    study: Study
    group: str | None = None
    previous: Json | None = None

    coefficients = _table("coefficients", "term", *_INTERVAL, "std_error", "p_value", "sentence")
    centered = _table("centered", "term", *_INTERVAL, "std_error", "p_value", "sentence")
    effects = _table("effects", "kind", "variable", "scale", "at", *_INTERVAL, "sentence")
    predictions = _table("predictions", "at", *_INTERVAL)
    what_if = _table("what_if", "name", "before", "after", *_INTERVAL, "sentence")
    notes = _table("notes", "code", "variable", "message")

    @property
    def findings(self) -> pd.DataFrame:
        return pd.DataFrame(self.results["findings"])

    @property
    def scores(self) -> dict[str, pd.DataFrame]:
        """Every scored row, by the name of its model."""
        return {name: pa.concat_tables(scores.spool).to_pandas() for name, scores in self._scores.items()}

    @property
    def _scores(self) -> dict[str, Scores]:
        return {each.spec.name: each.requests.scores for each in self.study.analyses if each.requests.scores}

    @cached_property
    def _content(self) -> Content:
        return Content(self.study)

    @cached_property
    def results(self) -> Json:
        return results(self._content, self.group)

    @property
    def warnings(self) -> list[str]:
        """Signs that the data are wrong, which should not wait until someone opens the report."""
        stale = has_no_new_rows(self.results, self.previous)
        return [*data_warnings(self.results), *(["There are no new rows since the last run."] if stale else [])]

    @cached_property
    def document(self) -> Document:
        return compose(self._content, lambda: self.results, self.group, self.previous)

    @cached_property
    def _deck(self) -> Deck:
        return deck(self._content, self.document)

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """Each chart by its anchor, such as "figure-1". Changing one does not change the report."""
        from reportgen.figures.drawing import figures_of

        return figures_of(self.document)

    @property
    def html(self) -> str:
        return write(self.document, "html")["report.html"].decode()

    def _repr_html_(self) -> str:
        """In a frame, so that the report's styles and the notebook's leave each other alone."""
        frame = f'title="{escape(self.document.title)}" style="width:100%;height:40em;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report of {', '.join(analysis.spec.name for analysis in self.study.analyses)}>"

    def files(self, formats: Iterable[str], helper: Executor | None = None) -> tuple[dict[str, bytes], list[str]]:
        """The files by name, and why any format could not be written."""
        return make_files(self.document, lambda: self.results, formats, helper, lambda: self._deck)

    def score_files(self, formats: Iterable[str]) -> dict[str, Iterator[bytes]]:
        """By name, each in pieces, since it may be larger than memory."""
        files = {}
        for name, scores in self._scores.items():
            stem = self.study.config.scores_file(name)
            files[f"{stem}.csv"] = write_csv(scores.spool)
            if "xlsx" in formats or scores.needs_workbook:
                files[f"{stem}.xlsx"] = write_workbook(scores.spool)
        return files

    def save(self, out: str | Path, formats: str | Iterable[str] = DEFAULT_FORMATS) -> list[Path]:
        """Write the report into a folder, whole or not at all."""
        formats = checked_formats(formats)
        # Loading WeasyPrint and setting the PDF take half of a script's time, unless an earlier PDF has loaded it.
        helped = "pdf" in formats and "weasyprint" not in sys.modules and may_fork()
        with collector_paused(), second_process("fork") if helped else nullcontext() as helper:
            (files, failures), scores = self.files(formats, helper), self.score_files(formats)
        with publishing(Path(out)) as stage:
            stage.add(files | scores)
        if failures:
            raise OutputError(failures[0])
        return [Path(out, name) for name in sorted([*files, *scores])]
