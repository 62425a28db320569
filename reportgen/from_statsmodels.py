"""`interpret`: a study of a model that statsmodels has already fitted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_string_dtype

from reportgen.config.loader import load_config
from reportgen.design.columns import Array
from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Model
from reportgen.errors import InputError, listing, located
from reportgen.families import FAMILIES
from reportgen.models.clusters import FEW_CLUSTERS
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.fit import Fit
from reportgen.models.newton import Basis
from reportgen.models.problem import NOT_THE_BEST, Given, Problem
from reportgen.models.sandwich import score_covariance
from reportgen.models.setup import Setup
from reportgen.statsmodels_layouts import further_parameters, stacked, whole_formula
from reportgen.study.analysis import Study, analyse, set_up
from reportgen.study.loading import load

if TYPE_CHECKING:
    from statsmodels.base.model import Model as TheirModel
    from statsmodels.base.model import Results

MODEL_KEYS = ("name", "focus", "predict", "causal", "did", "what_if", "score", "holdout", "accuracy", "category")
NOT_SETTINGS = ("data", "models", "by", "checks")
ADVICE = "Describe the model in a config and use reportgen.build."


def study_of_result(result: "Results", settings: Mapping[str, object]) -> Study:
    if refused := [key for key in settings if key in NOT_SETTINGS]:
        raise InputError(f"interpret takes the fit as it is, so it has no '{refused[0]}'. {ADVICE}")
    family, frame = _family(result), _frame(result.model)
    # Checks that refit the model need errors of our own, and robust ones are the nearest to any other kind.
    spec = {"family": family, "se": "classical" if _errors(result) == "nonrobust" else "HC1"}
    model_settings = {key: value for key, value in settings.items() if key in MODEL_KEYS}
    others = {key: value for key, value in settings.items() if key not in MODEL_KEYS}
    with located(f"the fitted model {result.model.formula!r}"):
        models = [spec | _model_keys(result.model, frame) | model_settings]
        config = load_config({**others, "data": {"missing": []}, "models": models})
        unordered = {name: order for name, order in _orders(result.model, frame) if not config.variable(name).order}
        ordered = {name: config.variable(name).model_copy(update={"order": order}) for name, order in unordered.items()}
        config = config.model_copy(update={"variables": config.variables | ordered})
        dataset = load(config, frame)
        analysis = analyse(config, dataset, _as_fitted(set_up(config, config.models[0], dataset)[0], result))
        return Study(config, dataset, [replace(analysis, notes=[*analysis.notes, *_few_clusters(result)])])


def _family(result: "Results") -> str:
    if not (hasattr(result, "model") and hasattr(result, "cov_params")):
        raise InputError(f"interpret needs what a statsmodels model's fit() returns. It got a {type(result).__name__}.")
    model = result.model
    parts = (model, model.family, model.family.link) if type(model).__name__ == "GLM" else (model,)
    variant = model.distr.name if hasattr(model, "distr") else getattr(model, "loglike_method", "")
    kind = " ".join([*(type(part).__name__ for part in parts), variant]).strip()
    known = {theirs: name for name, family in FAMILIES.items() for theirs in family.statsmodels}
    if kind not in known:
        raise InputError(f"interpret reads {listing(known, 30)}, and this is a {kind}. {ADVICE}")
    if not isinstance(getattr(model, "formula", None), str):
        raise InputError(
            "this model was fitted from arrays, so its terms have no meaning. Fit it with statsmodels.formula.api."
        )
    return known[kind]


def _errors(result: "Results") -> str:
    return str(getattr(result, "cov_type", "nonrobust"))


def _frame(model: "TheirModel") -> pd.DataFrame:
    """With its incomplete rows, so that they are counted, and text in the level order that statsmodels used."""
    frame = pd.DataFrame(model.data.frame).reset_index(drop=True)
    texts = [name for name in frame if frame[name].dtype != "category" and is_string_dtype(frame[name].dropna())]
    return frame.astype(dict.fromkeys(texts, "category"))


def _weights(model: "TheirModel") -> Array:
    """A GLM's are the product of its frequencies and precisions."""
    return np.broadcast_to(getattr(model, "iweights", getattr(model, "weights", 1.0)), len(model.exog))


def _model_keys(model: "TheirModel", frame: pd.DataFrame) -> dict[str, object]:
    """The formula, with the weights, offsets and groups that statsmodels keeps apart. The frame gains any it lacks."""
    used = np.delete(frame.index, getattr(model.data, "missing_row_idx", []))

    def column(values: Array, name: str) -> str:
        if len(values) != len(used):
            raise InputError(f"its {name} can't be matched with the rows of its data. {ADVICE}")
        given = pd.Series(np.asarray(values), used)
        same = (other for other in frame if _alike(frame[other][used], given))
        if (found := next(same, None)) is None:
            found = f"{name} of the fit" if name in frame else name
            frame[found] = given
        return str(found)

    left, right = _translated(model.formula).split("~", 1)
    keys = dict[str, object](formula=whole_formula(model, left, right, column))
    if np.any(_weights(model) != 1):
        keys["weights"] = column(_weights(model), "weight")
    if hasattr(model, "ties") and model.groups is not None:
        keys["se"] = {"cluster": column(model.groups, "group")}
    return keys


def _alike(first: pd.Series, second: pd.Series) -> bool:
    if is_numeric_dtype(first) and is_numeric_dtype(second):
        return np.allclose(first.astype(float), second.astype(float), 1e-9, 0)
    return bool(np.all(first.to_numpy(object) == second.to_numpy(object)))


def _translated(formula: str) -> str:
    """In our syntax. What C() says of levels is read from the fit's own columns."""
    formula = re.sub(r"""\bQ\((["'])(.+?)\1\)""", r"`\2`", formula).replace("standardize(", "scale(")
    formula = re.sub(r"\bnp\.square\(([^(),]+)\)", r"np.power(\1, 2)", formula)
    formula = re.sub(r"\bnp\.power\(([^(),]+),([^(),]+)\)", r"I((\1)^(\2))", formula)
    return re.sub(r"\bC\((`[^`]+`|[^(),]+),(?:[^()]|\([^()]*\))*\)", r"C(\1)", formula)


def _orders(model: "TheirModel", frame: pd.DataFrame) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The levels of each C() as the fit has them: the one with no column of its own, then the rest."""
    coded: dict[str, list[str]] = {}
    for column in model.exog_names:
        for inner, level in re.findall(r"\bC\((`[^`]+`|[^(),]+)\)\[T\.(.*?)\](?::|$)", _translated(column)):
            coded.setdefault(inner.strip("` "), []).append(level)
    for name in coded.keys() & set(frame):
        present = [str(level) for level in frame[name].dropna().unique()]
        yield name, tuple(dict.fromkeys([*(level for level in present if level not in coded[name]), *coded[name]]))


def _few_clusters(result: "Results") -> Iterator[Note]:
    for name, groups in pd.DataFrame(result.cov_kwds["groups"]).items() if _errors(result) == "cluster" else ():
        if (count := groups.nunique()) < FEW_CLUSTERS:
            yield Note("few_clusters", {"count": count, "variable": labels(name if isinstance(name, str) else "group")})


def _as_fitted(setup: Setup, result: "Results") -> Model:
    """Their estimates in our coding of the terms, which must span the same columns. Nothing is solved again."""
    problem, model, several = setup.problem(), result.model, stacked(result)
    covariance, outcome = np.asarray(result.cov_params()), problem.outcome
    if not np.isfinite(covariance).all():
        raise InputError("its covariance is not finite, so it did not converge or needs another cov_type.")
    kept = _weights(model) != 0
    theirs = np.asarray(several.columns if several else model.exog, dtype=float)[kept]
    values = outcome.durations.end.values if outcome.durations else outcome.whole
    if len(theirs) != problem.rows or not np.allclose(model.endog[kept], values, 1e-5, 1e-6):
        raise InputError(
            f"its rows or its outcome can't be rebuilt from its data. Code a binary outcome as 0 and 1. {ADVICE}"
        )
    if several:
        change = _recoding(problem, theirs, Basis(problem).back)
        change = np.kron(np.eye(len(several.coefficients) // theirs.shape[1]), change)
        errors = Errors("classical") if problem.se.kind == "classical" else Errors(_errors(result), given=True)
        if problem.se.cluster:
            errors = score_covariance(problem.design.sample, problem.se, theirs, np.ones(problem.rows))[1]
        like = Covariance(change, np.inf, errors, change, problem.confidence)
        like = _rooted(covariance, change @ several.derivatives, like)
        given = Given(np.zeros(problem.rows), (), change @ several.coefficients, like)
        fit = setup.family.fit(replace(problem, given=given))
    else:
        fit = _one_predictor(setup, problem, result, theirs)
    return Model(replace(setup, spec=setup.spec.model_copy(update={"se": None})), problem, fit)


def _recoding(problem: Problem, theirs: Array, back: Array) -> Array:
    """Takes their coefficients to ours."""
    ours = problem.design.matrix()
    change = back @ np.linalg.lstsq(ours @ back, theirs, rcond=None)[0]
    spans = np.all(np.linalg.norm(ours @ change - theirs, axis=0) <= 1e-6 * np.linalg.norm(theirs, axis=0))
    if not spans or theirs.shape[1] < back.shape[1]:
        raise InputError(f"its terms mean something else in statsmodels than in R, as ^ does. {ADVICE}")
    return change


def _one_predictor(setup: Setup, problem: Problem, result: "Results", theirs: Array) -> Fit:
    width = theirs.shape[1]
    beta = np.asarray(result.params)[:width]
    fit = setup.family.fit(replace(problem, given=Given(theirs @ beta + problem.offset, further_parameters(result))))
    assert fit.scores
    ours, change = fit.covariance, _recoding(problem, theirs, fit.covariance.back)
    spread = np.sqrt(fit.scores.dispersion or fit.dispersion) + 1e-9 * np.abs(fit.eta).max()
    distance = np.abs(fit.scores.residual @ fit.scores.basis).max() / spread  # in standard errors
    if distance > 0.05 or (fit.groups and not result.converged):
        raise InputError(NOT_THE_BEST)
    df = float(getattr(result, "df_resid_inference", result.df_resid)) if result.use_t else np.inf
    # Their robust errors keep their own name, since conventions differ: a logit's HC3 is really HC0 there.
    errors = ours.errors if _errors(result) == "nonrobust" and df == ours.df else Errors(_errors(result), given=True)
    like = Covariance(change, df, errors, ours.back, ours.confidence)
    covariance = _rooted(np.asarray(result.cov_params())[:width, :width], change, like)
    return replace(fit, beta=change @ beta, covariance=covariance)


def _rooted(covariance: Array, change: Array, like: Covariance) -> Covariance:
    errors = np.sqrt(np.abs(np.diag(covariance))) + 1e-150
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    root = change @ (errors[:, None] * directions * np.sqrt(np.abs(sizes)))
    return replace(like, root=root * (sizes > 0), negative=root[:, sizes < -1e-12] if np.any(sizes < -1e-12) else None)
