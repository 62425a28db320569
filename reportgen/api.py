"""The Python interface."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.config.loader import load_config
from reportgen.errors import InputError, listing
from reportgen.publish.names import folder_names
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import earlier_results
from reportgen.run.preflight import preflight
from reportgen.run.report import Report, checked_study
from reportgen.start.fitted import study_of_result
from reportgen.study.loading import load

__all__ = ["Report", "build", "interpret"]


def build(
    config: str | Path | Mapping[str, Any],
    data: pd.DataFrame | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
    group: object = None,
    since: str | Path | None = None,
) -> Report:
    """Fit a config's models, and write nothing until the report is saved.

    `data` takes the place of the config's file or query. `parameters` are bound to the query's :names, `group`
    picks one value of the config's `by`, and `since` is an earlier run for an update to compare with.
    """
    if not isinstance(config, str | Path | Mapping) or not (data is None or isinstance(data, pd.DataFrame)):
        raise InputError("build takes a config's path or a dict, and then optionally a pandas DataFrame.")
    if isinstance(config, Mapping):
        loaded = load_config({"data": {}, **config} if data is not None else config)
    else:
        loaded = load_config(Path(config))
    if since and loaded.template != "update":
        raise InputError("since= is for updates. Set template: update in the config.")
    preflight(loaded)
    dataset = load(loaded, data, {name: str(value) for name, value in (parameters or {}).items()})
    for remark in dataset.remarks:
        warnings.warn(remark, stacklevel=2)
    folder = ""
    if loaded.by or group is not None:
        groups = dataset.split(loaded.by) if loaded.by else {}
        if str(group) not in groups:
            choices = f"Pass group= with one of: {listing(groups)}." if groups else "Add `by`, or leave group out."
            raise InputError(f"{loaded.place('by')}: a Report is of one group. {choices}")
        dataset, folder = dataset.only(groups[str(group)]), folder_names(list(groups))[str(group)]
    previous = read_earlier(earlier_results(Path(since), folder)) if since else None
    return Report(checked_study(loaded, dataset), None if group is None else str(group), previous)


def interpret(result: Any, **settings: Any) -> Report:
    """Report on a fitted statsmodels formula model, from its own estimates and covariance.

    `settings` are keys of the config, such as `variables` or `title`, or a model's `focus`, `predict` or `causal`.
    """
    return Report(study_of_result(result, settings))
