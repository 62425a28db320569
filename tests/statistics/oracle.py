"""Random models, and their predictions by numpy and statsmodels alone."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.linalg import qr

LEVELS = {"g": ["a", "b", "c"], "h": ["no", "yes"]}
FAMILIES = {
    "ols": sm.families.Gaussian(),
    "logit": sm.families.Binomial(),
    "probit": sm.families.Binomial(sm.families.links.Probit()),
    "poisson": sm.families.Poisson(),
}
OUTCOMES = {"y": (lambda y: y, 0), "log(y)": (np.log, 1), "log10(y)": (np.log10, np.log(10)), "sqrt(y)": (np.sqrt, 0)}


def spline(x, sample):
    """What bs(x, df = 4) spans, by truncated powers."""
    low, knot = sample.min(), np.median(sample)
    return [x - low, (x - low) ** 2, (x - low) ** 3, np.maximum(x - knot, 0) ** 3]


# The columns that each factor spans, from a variable's values and its values in the sample.
FORMS = {
    "@": lambda x, _: [x],
    "log(@)": lambda x, _: [np.log(x)],
    "log2(@)": lambda x, _: [np.log2(x)],
    "log(@, 5)": lambda x, _: [np.log(x) / np.log(5)],
    "I(log(@)^2)": lambda x, _: [np.log(x) ** 2],
    "sqrt(@)": lambda x, _: [np.sqrt(x)],
    "I(1/@)": lambda x, _: [1 / x],
    "I(@/10)": lambda x, _: [x / 10],
    "I(@^2)": lambda x, _: [x**2],
    "I(@^3)": lambda x, _: [x**3],
    "I(@ > 4)": lambda x, _: [1.0 * (x > 4)],
    "I(max(@ - 6, 0))": lambda x, _: [np.maximum(x - 6, 0)],
    "scale(@)": lambda x, sample: [(x - sample.mean()) / sample.std(ddof=1)],
    "center(@)": lambda x, sample: [x - sample.mean()],
    "poly(@, 2)": lambda x, sample: [x - sample.mean(), x**2 - (sample**2).mean()],
    "bs(@, df = 4)": spline,
}
SHAPES = [
    *([form] for form in FORMS),
    *(["@"], ["@"], ["@"], ["log(@)"], ["@", "I(@^2)"], ["@", "I(@^2)"], ["@", "I(@^2)", "I(@^3)"]),
    *(["log(@)", "I(log(@)^2)"], ["@", "I(@ > 4)"], ["@", "log(@)"], ["@", "I(max(@ - 6, 0))"]),
]


@dataclass
class Case:
    frame: pd.DataFrame
    outcome: str
    terms: list  # each a tuple of (variable, form); the intercept is ()
    family: str
    weights: str | None

    @property
    def settings(self):
        written = [":".join(form.replace("@", name) for name, form in term) for term in self.terms if term]
        formula = f"{self.outcome} ~ {' + '.join(written)}{'' if () in self.terms else ' + 0'}"
        return {"formula": formula, "family": self.family, "weights": self.weights, "se": "classical"}

    def matrix(self, rows):
        columns, constant = [], () in self.terms
        for index, term in enumerate(self.terms):
            block = [np.ones(len(self.frame))]
            for name, form in term:
                if name in LEVELS:
                    rest = set(term) - {(name, form)}
                    spanned = constant and (not rest or any(rest <= set(other) for other in self.terms[:index]))
                    own, constant = [rows[name] == level for level in LEVELS[name][spanned:]], True
                elif form == "I(x/z)":
                    own = [rows["x"] / rows["z"]]
                else:
                    own = FORMS[form](rows[name], self.rows[name])
                block = [left * right for left in block for right in own]
            columns += block
        return np.column_stack(columns)

    @cached_property
    def rows(self):
        return {name: self.frame[name].to_numpy() for name in self.frame}

    @cached_property
    def shares(self):
        weights = self.rows[self.weights] if self.weights else np.ones(len(self.frame))
        return weights / weights.sum()

    @cached_property
    def solution(self):
        """Coefficients and a root of their covariance. Columns that an empty cell makes redundant get zeros."""
        matrix = self.matrix(self.rows)
        basis, upper, order = qr(matrix, mode="economic", pivoting=True)
        rank = np.sum(np.abs(np.diag(upper)) > 1e-11 * abs(upper[0, 0]))
        back = np.zeros((matrix.shape[1], rank))
        back[order[:rank]] = np.linalg.inv(upper[:rank, :rank])
        y, weights = OUTCOMES[self.outcome][0](self.rows["y"]), self.shares * len(matrix)
        result = sm.GLM(y, basis[:, :rank], FAMILIES[self.family], var_weights=weights).fit(tol=1e-13, maxiter=300)
        return back @ result.params, back @ np.linalg.cholesky(result.cov_params())

    def compare(self, at, moves, through_link=False):
        """Each row's comparison of predictions, and the standard error of their average."""
        corners = [(1.0, self.rows | {name: np.full(len(self.frame), value) for name, value in at.items()})]
        for name, points in moves:
            corners = [(a * b, rows | {name: x}) for a, rows in corners for b, x in points(rows[name])]
        (beta, root), link = self.solution, FAMILIES[self.family].link
        values, gradient = 0, 0
        for weight, rows in corners:
            matrix = self.matrix(rows)
            eta = matrix @ beta
            values += weight * (link.inverse(eta) if through_link else eta)
            gradient += weight * (self.shares * (link.inverse_deriv(eta) if through_link else 1)) @ matrix
        return values, np.linalg.norm(gradient @ root)

    def log_ratio(self, at, moves):
        """The comparison of the logs of average predictions, and its standard error by central differences."""
        corners = [(1.0, self.rows | {name: np.full(len(self.frame), value) for name, value in at.items()})]
        for name, points in moves:
            corners = [(a * b, rows | {name: x}) for a, rows in corners for b, x in points(rows[name])]
        (beta, root), corners = self.solution, [(weight, self.matrix(rows)) for weight, rows in corners]

        def value(beta):
            return sum(weight * np.log(self.shares @ np.exp(matrix @ beta)) for weight, matrix in corners)

        return value(beta), np.linalg.norm(
            [(value(beta + step / 100) - value(beta - step / 100)) * 50 for step in root.T]
        )


def random_case(seed, rows=300):
    random = np.random.default_rng(seed)

    def pick(choices):
        return choices[random.integers(len(choices))]

    frame = pd.DataFrame({"x": random.uniform(1.5, 9, rows), "z": random.uniform(2, 7, rows)})
    frame = frame.assign(d=random.integers(0, 2, rows), w=random.uniform(0.5, 2, rows))
    frame = frame.assign(**{name: random.choice(levels, rows) for name, levels in LEVELS.items()})
    if random.random() < 0.2:
        frame.loc[frame.g == "c", "h"] = "no"  # an empty cell
    family = pick(["ols", "ols", "ols", "logit", "probit", "poisson"])
    index = 0.15 * frame.x - 0.1 * frame.z + 0.4 * frame.d * (frame.g == "b") - 0.4
    if family == "ols":
        frame["y"] = np.exp(index + random.normal(0, 0.4, rows))
    else:
        frame["y"] = (
            random.poisson(3 * np.exp(index)) if family == "poisson" else 1 * (index > random.normal(size=rows))
        )
    names = [str(name) for name in random.permutation(list("xzdgh"))[: random.integers(1, 4)]]
    factors = {name: [(name, form) for form in (pick(SHAPES) if name in "xz" else "@")] for name in names}
    crossed = [factors[name][0] for name in names[: random.integers(1, 4)]]
    mains = [(factor,) for name in names for factor in factors[name]]
    products = [term for order in (2, 3) for term in combinations(crossed, order)]
    intercept = [()] * (random.random() < 0.85)
    if intercept and products and random.random() < 0.3:
        mains.remove((pick(crossed),))
    if random.random() < 0.1:
        mains.append((("x", "I(x/z)"),))
    terms = intercept + mains + products
    outcome = pick(list(OUTCOMES)) if family == "ols" else "y"
    return Case(frame, outcome, terms, family, "w" if random.random() < 0.2 else None)
