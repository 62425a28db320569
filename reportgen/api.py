"""The Python interface."""

import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from reportgen.config.loader import load_config
from reportgen.errors import InputError, listing
from reportgen.from_statsmodels import study_of_result
from reportgen.pipeline import make_report, read_data
from reportgen.publish.names import folder_names
from reportgen.report import Report
from reportgen.run.earlier import read_earlier
from reportgen.run.history import earlier_files
from reportgen.run.preflight import preflight

__all__ = ["Report", "build", "interpret"]


def build(
    config: str | Path | Mapping[str, object],
    data: pd.DataFrame | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
    group: object = None,
    since: str | Path | None = None,
    score: pd.DataFrame | None = None,
) -> Report:
    """Fit a config's models, and write nothing until the report is saved.

    `data` takes the place of the config's file or query. `parameters` are bound to the query's :names, `group`
    picks one value of the config's `by`, and `since` is an earlier run, or the folder of runs, for an update to
    compare with. `score` takes the place of the source in each model's `score`.
    """
    if not isinstance(config, str | Path | Mapping) or not (data is None or isinstance(data, pd.DataFrame)):
        raise InputError("build takes a config's path or a dict, and then optionally a pandas DataFrame.")
    if isinstance(config, Mapping):
        loaded = load_config({"data": {}, **config} if data is not None else config)
    else:
        loaded = load_config(Path(config))
    if score is not None and not (isinstance(score, pd.DataFrame) and any(model.score for model in loaded.models)):
        raise InputError("score takes a pandas DataFrame, for a model that has `score: true` or `score: {id: COLUMN}`.")
    earlier = Path(since) if since else None
    preflight(loaded, earlier)
    texts = {name: str(value) for name, value in (parameters or {}).items()}
    dataset = read_data(loaded, texts, partial(warnings.warn, stacklevel=3), data, score)
    if not loaded.by and group is None:
        return make_report(loaded, dataset, read_earlier(earlier_files(earlier, None, False).get("")))
    groups, name = dataset.split(loaded.by) if loaded.by else {}, str(group)
    if group is None or name not in groups:
        choices = f"Pass group= with one of: {listing(groups)}." if groups else "Add `by`, or leave group out."
        raise InputError(f"{loaded.place('by')}: a Report is of one group. {choices}")
    previous = read_earlier(earlier_files(earlier, None, True).get(folder_names(list(groups))[name]))
    return make_report(loaded, dataset.only(groups[name]), previous, name)


def interpret(result: object, **settings: object) -> Report:
    """Report on a fitted statsmodels formula model, from its own estimates and covariance.

    `settings` are keys of the config, such as `variables` or `title`, or a model's `focus`, `predict` or `causal`.
    """
    return Report(study_of_result(result, settings))
