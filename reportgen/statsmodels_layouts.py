"""Where each of statsmodels' models keeps what its formula does not say, and how it lays out its parameters."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.design.columns import Array
from reportgen.errors import InputError
from reportgen.syntax.tree import quote

if TYPE_CHECKING:
    from statsmodels.base.model import Model as TheirModel
    from statsmodels.base.model import Results


class Stacked(NamedTuple):
    """The coefficients of each linear predictor in turn, and their derivatives by statsmodels' parameters."""

    columns: Array
    coefficients: Array
    derivatives: Array


def whole_formula(model: "TheirModel", left: str, right: str, column: Callable[[Array, str], str]) -> str:
    """`column` names the column that holds some values."""

    def named(key: str, name: str = "") -> str:
        return "" if getattr(model, key, None) is None else quote(column(getattr(model, key), name or key))

    if "+" in left and np.shape(model.data.orig_endog)[1:] == (2,):
        left = f"cbind({left.replace('+', ',', 1)})"
    if hasattr(model, "ties"):
        ends = np.asarray(model.endog)[model.status > 0]
        if model.ties != "efron" and len(np.unique(ends)) < len(ends):
            raise InputError("some events are tied, which Breslow's rule biases towards zero. Fit with ties='efron'.")
        left = f"Surv({', '.join(filter(None, [named('entry'), left.strip(), named('status')]))}) "
        right += f" + strata({named('strata')})" if named("strata") else ""
    if hasattr(model, "reml"):
        if model.k_vc or not model.reml:
            raise InputError("a mixed model must be fitted by REML, with no vc_formula. A config takes any groupings.")
        varying = model.data.exog_re_names
        level = bool(np.all(model.exog_re[:, 0] == 1))
        groups = named("groups", varying[0] if level else "group")
        right += f" + ({' + '.join([str(int(level)), *varying[level:]])} | {groups})"
    right += f" + offset({named('offset')})" if named("offset") else ""
    if getattr(model, "exposure", None) is not None:  # statsmodels keeps its log
        right += f" + offset(log({quote(column(np.exp(model.exposure), 'exposure'))}))"
    return f"{left}~{right}"


def further_parameters(result: "Results") -> tuple[float, ...]:
    """Of a model with one linear predictor: a dispersion, or a root of the random effects' relative covariance."""
    model = result.model
    if hasattr(model, "reml"):
        sizes, directions = np.linalg.eigh(np.asarray(result.cov_re) / result.scale)
        return tuple((directions * np.sqrt(np.abs(sizes))).ravel())
    fixed = [model.family.alpha] if hasattr(getattr(model, "family", None), "alpha") else []
    return (*np.asarray(result.params)[model.exog.shape[1] :], *fixed)


def stacked(result: "Results") -> Stacked | None:
    """None for a model that is one linear predictor with an intercept of its own."""
    model, parameters = result.model, np.asarray(result.params)
    width, with_ones = model.exog.shape[1], np.column_stack([model.exog, np.ones(len(model.exog))])
    if parameters.ndim == 2:
        return Stacked(model.exog, parameters.ravel("F"), np.eye(parameters.size))
    if hasattr(model, "ties"):
        return Stacked(with_ones, np.r_[parameters, 0], np.eye(width + 1, width))
    if not hasattr(model, "k_levels"):
        return None
    # After the first cutpoint come the logs of the gaps between them.
    cuts, slopes = model.transform_threshold_params(parameters)[1:-1], np.eye(width, len(parameters))
    moves = np.tri(len(cuts)) * np.r_[1, np.diff(cuts)]
    derivatives = np.vstack([np.vstack([slopes, np.r_[np.zeros(width), -move]]) for move in moves])
    return Stacked(with_ones, np.concatenate([np.r_[parameters[:width], -cut] for cut in cuts]), derivatives)
