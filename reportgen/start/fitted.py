"""A study of a model that statsmodels has already fitted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from reportgen.config.loader import load_config
from reportgen.diagnostics.clusters import FEW_CLUSTERS
from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Model
from reportgen.errors import InputError, located
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.fit import Fit
from reportgen.study.analysis import Study, analyse, set_up
from reportgen.study.loading import load

MODEL_KEYS = ("name", "focus", "predict", "causal", "did")
NOT_SETTINGS = ("data", "models", "by", "checks")
FAMILIES = {
    "OLS": "ols",
    "Logit": "logit",
    "Probit": "probit",
    "GLM Binomial Logit": "logit",
    "GLM Binomial Probit": "probit",
}
ADVICE = "Describe the model in a config and use reportgen.build."


def study_of_result(result: Any, settings: Mapping[str, Any]) -> Study:
    if refused := [key for key in settings if key in NOT_SETTINGS]:
        raise InputError(f"interpret takes the fit as it is, so it has no '{refused[0]}'. {ADVICE}")
    family, frame = _family(result), _frame(result.model)
    formula = _translated(result.model.formula)
    variables = {name: dict(spec) for name, spec in settings.get("variables", {}).items()}
    for name, order in _orders(result.model, frame).items():
        variables[name] = {"order": order} | variables.get(name, {})
    # Checks that refit the model need errors of our own, and robust ones are the nearest to any other kind.
    spec = {"formula": formula, "family": family, "se": "classical" if result.cov_type == "nonrobust" else "HC1"}
    spec |= {key: value for key, value in settings.items() if key in MODEL_KEYS}
    others = {key: value for key, value in settings.items() if key not in MODEL_KEYS}
    with located(f"the fitted model {result.model.formula!r}"):
        config = load_config({**others, "data": {"missing": []}, "variables": variables, "models": [spec]})
        dataset = load(config, frame)
        model = Model.fitted(set_up(config, config.models[0], dataset)[0])
        setup = replace(model.setup, spec=model.setup.spec.model_copy(update={"se": None}))
        analysis = analyse(config, dataset, Model(setup, model.problem, _with_estimates(model, result)))
        return Study(config, dataset, [replace(analysis, notes=[*analysis.notes, *_few_clusters(result)])])


def _family(result: Any) -> str:
    if not (hasattr(result, "model") and hasattr(result, "cov_type")):
        raise InputError(f"interpret needs what a statsmodels model's fit() returns. It got a {type(result).__name__}.")
    model = result.model
    kind = type(model).__name__
    if kind == "GLM":
        kind = f"GLM {type(model.family).__name__} {type(model.family.link).__name__}"
    if kind not in FAMILIES:
        raise InputError(f"interpret reads OLS, logit and probit models, and this is a {kind}. {ADVICE}")
    if not isinstance(getattr(model, "formula", None), str):
        raise InputError(
            "this model was fitted from arrays, so its terms have no meaning. Fit it with statsmodels.formula.api."
        )
    return FAMILIES[kind]


def _frame(model: Any) -> pd.DataFrame:
    """With its incomplete rows, so that they are counted, and text in the level order that statsmodels used."""
    frame = pd.DataFrame(model.data.frame).reset_index(drop=True)
    texts = [name for name in frame if frame[name].dtype != "category" and is_string_dtype(frame[name].dropna())]
    return frame.astype(dict.fromkeys(texts, "category"))


def _translated(formula: str) -> str:
    """In our syntax. What C() says of levels is read from the fit's own columns."""
    formula = re.sub(r"""\bQ\((["'])(.+?)\1\)""", r"`\2`", formula).replace("standardize(", "scale(")
    formula = re.sub(r"\bnp\.square\(([^(),]+)\)", r"np.power(\1, 2)", formula)
    formula = re.sub(r"\bnp\.power\(([^(),]+),([^(),]+)\)", r"I((\1)^(\2))", formula)
    return re.sub(r"\bC\((`[^`]+`|[^(),]+),(?:[^()]|\([^()]*\))*\)", r"C(\1)", formula)


def _orders(model: Any, frame: pd.DataFrame) -> dict[str, list[str]]:
    """The levels of each C() as the fit has them: the one with no column of its own, then the rest."""
    coded: dict[str, list[str]] = {}
    for column in model.exog_names:
        for inner, level in re.findall(r"\bC\((`[^`]+`|[^(),]+)\)\[T\.(.*?)\](?::|$)", _translated(column)):
            coded.setdefault(inner.strip("` "), []).append(level)
    orders = {}
    for name in coded.keys() & set(frame):
        present = [str(level) for level in frame[name].dropna().unique()]
        orders[name] = list(dict.fromkeys([*(level for level in present if level not in coded[name]), *coded[name]]))
    return orders


def _few_clusters(result: Any) -> Iterator[Note]:
    if result.cov_type == "cluster":
        for name, groups in pd.DataFrame(result.cov_kwds["groups"]).items():
            if (count := groups.nunique()) < FEW_CLUSTERS:
                yield Note(
                    "few_clusters", {"count": count, "variable": labels(name if isinstance(name, str) else "group")}
                )


def _with_estimates(model: Model, result: Any) -> Fit:
    """Their estimates in our coding of the terms, which must span the same columns."""
    fit, theirs = model.fit, np.asarray(result.model.exog, dtype=float)
    if len(theirs) != model.count or not np.allclose(result.model.endog, model.outcome.values, rtol=1e-5, atol=1e-6):
        raise InputError(
            f"its rows or its outcome can't be rebuilt from its data. Code a binary outcome as 0 and 1. {ADVICE}"
        )
    ours, back = model.design.matrix(), fit.covariance.back
    orthonormal = ours @ back
    change = back @ np.linalg.lstsq(orthonormal, theirs, rcond=None)[0]
    spans = np.all(np.linalg.norm(ours @ change - theirs, axis=0) <= 1e-6 * np.linalg.norm(theirs, axis=0))
    if not spans or theirs.shape[1] < back.shape[1]:
        raise InputError(f"its terms mean something else in statsmodels than in R, as ^ does. {ADVICE}")
    beta, covariance = change @ np.asarray(result.params), np.asarray(result.cov_params())
    if np.any(np.abs(beta - fit.beta) > 1e-2 * np.linalg.norm(fit.covariance.root, axis=1) + 1e-7 * np.abs(fit.beta)):
        raise InputError(
            f"its estimates are not the best fit, so it is weighted, offset, penalised or did not converge. {ADVICE}"
        )
    if not np.isfinite(covariance).all():
        raise InputError("its covariance is not finite. Refit it with another cov_type.")
    errors = np.sqrt(np.abs(np.diag(covariance))) + 1e-150
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    root = change @ (errors[:, None] * directions * np.sqrt(np.abs(sizes)))
    negative = root[:, sizes < -1e-12] if np.any(sizes < -1e-12) else None
    df = float(getattr(result, "df_resid_inference", result.df_resid)) if result.use_t else np.inf
    # Their robust errors keep their own name, since conventions differ: a logit's HC3 is really HC0 there.
    is_ours = result.cov_type == "nonrobust" and df == fit.covariance.df
    described = fit.errors if is_ours else Errors(result.cov_type, given=True)
    return replace(fit, beta=beta, covariance=Covariance(root * (sizes > 0), df, described, back, negative=negative))
