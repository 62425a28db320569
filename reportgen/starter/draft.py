"""From a source to a config on disk. Each choice is tried by fitting it."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.config.loader import load_config
from reportgen.data.table import DataTable
from reportgen.design.columns import thinned
from reportgen.errors import InputError, OutputError
from reportgen.starter.origin import Origin
from reportgen.starter.outcome import Outcome, choose, modelled
from reportgen.starter.predictors import Term, select
from reportgen.starter.roles import Layout, Role, layout_of
from reportgen.starter.text import config_text, model_keys, variable_keys
from reportgen.study.analysis import study
from reportgen.study.loading import load

TRIAL_ROWS = 5000
UNWANTED_NOTES = {"near_collinearity", "id_as_category", "missing_main_term"}


@dataclass(frozen=True)
class Trial:
    """Fits a model to the sample, as the build will fit it to all rows."""

    origin: Origin
    table: DataTable
    sample: pd.DataFrame
    layout: Layout
    outcome: Outcome

    def notes(self, terms: list[Term]) -> set[str]:
        data = {"missing": [], "survey": self.origin.keys.get("survey")}
        model = model_keys(self.outcome, terms, self.layout) | {"frequency": None}  # the sample has a row for each case
        variables = variable_keys(self.table, self.outcome, terms)
        config = load_config({"data": data, "variables": variables, "models": [model]})
        rows = self.sample if data["survey"] else self.sample[list(config.models[0].columns)]
        return {note.code for note in study(config, load(config, rows)).analyses[0].notes}

    def fits(self, terms: list[Term]) -> bool:
        try:
            return not self.notes(terms) & (UNWANTED_NOTES | ({"perfect_fit"} if len(terms) > 1 else set()))
        except InputError:
            return False  # redundant, constant or separating, so not for a first model


def write_starter(origin: Origin, outcome: str | None) -> None:
    path = origin.config
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and init never overwrites. Choose another name with --out.")
    text = _drafted(origin, outcome)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OutputError(f"could not write {path} ({error.strerror}). Choose another --out.") from None


def _drafted(origin: Origin, name: str | None) -> str:
    table, columns = origin.read(name)
    if not name:
        sample = _thinned(table.frame)
        name = choose(sample, layout_of(table.frame, sample), columns, table.source)
    if name not in table.frame:
        table, columns = origin.read(name)  # which now says what is wrong with it
    frame = table.frame
    layout = layout_of(frame, _thinned(frame), name)
    if origin.spec.survey:
        design = origin.spec.survey.columns
        layout = Layout({key: role for key, role in layout.roles.items() if key not in design}, layout.time, None)
    outcome = modelled(name, table, layout)
    sample = _cases(frame, outcome, layout)
    trial = Trial(origin, table, sample, layout, Outcome(name) if outcome.survival else outcome)
    if not trial.fits([]):
        layout = replace(layout, cluster=None)
        trial = replace(trial, layout=layout)
        trial.notes([])  # an outcome that can't be modelled is refused here, with its own message
    fits = replace(trial, outcome=outcome).fits
    selection = select(frame, _without_codes(sample, table, outcome), layout, outcome, fits)
    unread = [column for column in columns if column not in frame]
    # A Cox model can't be fitted without a predictor.
    return config_text(origin, table, layout, outcome if selection.terms else trial.outcome, selection, unread)


def _thinned(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[thinned(len(frame), TRIAL_ROWS)]


def _cases(frame: pd.DataFrame, outcome: Outcome, layout: Layout) -> pd.DataFrame:
    """A bounded sample of the cases that have an outcome, with some of each of its kinds however rare."""
    rows = np.flatnonzero(frame[list(outcome.columns)].notna().all(axis=1))
    if not len(rows):
        raise InputError(f"--outcome: '{outcome.name}' is empty in every row. Choose another column.")
    if counts := layout.having(Role.FREQUENCY):
        ends = frame[counts[0]].to_numpy()[rows].cumsum()
        cases = np.arange(ends[-1]) if ends[-1] <= TRIAL_ROWS else np.linspace(0, ends[-1] - 1, TRIAL_ROWS)
        rows = rows[np.searchsorted(ends, cases, side="right")]
    elif len(rows) > TRIAL_ROWS:
        chosen = rows[thinned(len(rows), TRIAL_ROWS)]
        if outcome.family != "ols":
            y = frame[outcome.columns[-1]].iloc[rows]
            kinds = pd.factorize(y > 0 if outcome.family == "poisson" else y)[0]
            for kind in np.flatnonzero(np.bincount(kinds)[:20] < len(rows) / 25):
                rare = rows[kinds == kind]
                chosen = np.union1d(chosen, rare[thinned(len(rare), TRIAL_ROWS // 25)])
        rows = chosen
    return frame.iloc[rows].reset_index(drop=True)


def _without_codes(sample: pd.DataFrame, table: DataTable, outcome: Outcome) -> pd.DataFrame:
    """A likely code for missing data, such as −999, must not decide which columns matter."""
    sample = sample.copy()
    for suspect in (suspect for suspect in table.suspects if suspect.column not in outcome.columns):
        sample[suspect.column] = sample[suspect.column].mask(sample[suspect.column] == suspect.value)
    return sample
