"""A study of a model that statsmodels has already fitted."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config.loader import load_config
from reportgen.effects.engine import Model
from reportgen.errors import InputError, located
from reportgen.models.fit import Errors, Fit
from reportgen.study.analysis import Study, analyse, set_up
from reportgen.study.loading import load

MODEL_KEYS = ("name", "focus", "predict", "causal", "did")
FAMILIES = {
    "OLS": "ols",
    "Logit": "logit",
    "Probit": "probit",
    "GLM Binomial Logit": "logit",
    "GLM Binomial Probit": "probit",
}
OWN_ERRORS = {"nonrobust": "classical", **{kind: kind for kind in ("HC0", "HC1", "HC2", "HC3")}}
ADVICE = "Describe the model in a config and use reportgen.build."


def study_of_result(result: Any, settings: Mapping[str, Any]) -> Study:
    family, frame = _family(result), _rows(result.model)
    formula, references = _translated(result.model.formula)
    variables = {name: dict(spec) for name, spec in settings.get("variables", {}).items()}
    for name, level in references.items():
        variables.setdefault(name, {}).setdefault("reference", level)
    # Checks that refit the model need errors of our own, and robust ones are the nearest to any other kind.
    spec = {"formula": formula, "family": family, "se": OWN_ERRORS.get(result.cov_type, "HC1")}
    spec |= {key: value for key, value in settings.items() if key in MODEL_KEYS}
    others = {key: value for key, value in settings.items() if key not in MODEL_KEYS}
    with located(f"the fitted model {result.model.formula!r}"):
        config = load_config({**others, "data": {"missing": []}, "variables": variables, "models": [spec]})
        dataset = load(config, frame)
        model = Model.fitted(set_up(config, config.models[0], dataset)[0])
        theirs = Model(model.setup, model.problem, _with_estimates(model, result))
        return Study(config, dataset, [analyse(config, dataset, theirs)])


def _family(result: Any) -> str:
    if not (hasattr(result, "model") and hasattr(result, "cov_type")):
        raise InputError(f"interpret needs what a statsmodels model's fit() returns, not a {type(result).__name__}.")
    model = result.model
    distribution = getattr(model, "family", None)
    kind = " ".join(
        type(part).__name__ for part in (model, distribution, getattr(distribution, "link", None)) if part is not None
    )
    if kind not in FAMILIES:
        raise InputError(f"interpret reads OLS, logit and probit models, and this is a {kind}. {ADVICE}")
    if not isinstance(getattr(model, "formula", None), str):
        raise InputError(
            "this model was fitted from arrays, so its terms have no meaning. Fit it with statsmodels.formula.api."
        )
    return FAMILIES[kind]


def _rows(model: Any) -> pd.DataFrame:
    """The rows that were fitted, with text columns in the level order that statsmodels used."""
    frame = pd.DataFrame(model.data.frame)
    if len(frame) != len(model.endog):
        if not frame.index.is_unique:
            raise InputError(
                "rows were dropped and the data's index repeats, so they can't be told apart. Call reset_index() and refit."
            )
        frame = frame.loc[model.data.row_labels]
    texts = [name for name in frame if pd.api.types.is_string_dtype(frame[name]) and frame[name].dtype != "category"]
    return frame.astype(dict.fromkeys(texts, "category"))


def _translated(formula: str) -> tuple[str, dict[str, str]]:
    """In our syntax, with the reference levels that it chose."""
    references = {}

    def category(found: re.Match[str]) -> str:
        if level := re.search(r"""Treatment\((?:reference\s*=\s*)?(?:["']([^"']*)["']|([\d.]+))\)""", found[2]):
            references[found[1].strip("` ")] = level[1] or level[2]
        return f"C({found[1]})"

    formula = re.sub(r"""\bQ\(["']([^"']+)["']\)""", r"`\1`", formula).replace("standardize(", "scale(")
    formula = re.sub(r"\bnp\.power\(([^(),]+),([^(),]+)\)", r"I((\1)^(\2))", formula)
    return re.sub(r"\bC\((`[^`]+`|[^(),]+),((?:[^()]|\([^()]*\))*)\)", category, formula), references


def _with_estimates(model: Model, result: Any) -> Fit:
    """Their estimates in our coding of the terms, which must span the same columns."""
    fit, theirs = model.fit, np.asarray(result.model.exog, dtype=float)
    if len(theirs) != model.count or not np.allclose(result.model.endog, model.outcome.values, rtol=1e-9):
        raise InputError(
            f"its rows or its outcome can't be rebuilt from its data. Code a binary outcome as 0 and 1. {ADVICE}"
        )
    ours, solution = model.design.matrix(), fit.solution
    orthonormal = ours @ solution.back
    change = solution.back @ np.linalg.lstsq(orthonormal, theirs, rcond=None)[0]
    spans = np.all(np.linalg.norm(ours @ change - theirs, axis=0) <= 1e-7 * np.linalg.norm(theirs, axis=0))
    if not spans or theirs.shape[1] < solution.back.shape[1]:
        raise InputError(f"its terms mean something else in statsmodels than in R, as ^ does. {ADVICE}")
    beta, covariance = change @ np.asarray(result.params), np.asarray(result.cov_params())
    if np.any(np.abs(beta - fit.beta) > 1e-2 * np.linalg.norm(fit.root, axis=1) + 1e-7 * np.abs(fit.beta)):
        raise InputError(
            f"its estimates are not the best fit, so it is weighted, offset, penalised or did not converge. {ADVICE}"
        )
    if not np.isfinite(covariance).all():
        raise InputError("its covariance is not finite. Refit it with another cov_type.")
    errors = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    root = change @ (errors[:, None] * directions * np.sqrt(np.maximum(sizes, 0)))
    df = float(getattr(result, "df_resid_inference", result.df_resid)) if result.use_t else np.inf
    described = fit.errors if result.cov_type in OWN_ERRORS else Errors(result.cov_type, given=True)
    return replace(fit, solution=replace(solution, beta=beta), root=root, df=df, errors=described)
