"""Staggered adoption, after Sun and Abraham (2021): an effect for each cohort in each period, and their averages."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.panel import COHORT_TIME, TREATMENT
from reportgen.models.fit import Fit
from reportgen.models.problem import Problem
from reportgen.models.setup import Setup
from reportgen.syntax.tree import Name


@dataclass(frozen=True, eq=False)
class CohortFit:
    problem: Problem
    fit: Fit

    @staticmethod
    def of(setup: Setup) -> "CohortFit":
        controls = tuple(term for term in setup.formula.terms if term != (Name(TREATMENT),))
        problem = replace(setup, formula=replace(setup.formula, terms=controls).plus((Name(COHORT_TIME),))).problem()
        fit = setup.family.fit(problem)  # in which a cohort of one unit has no residuals
        return CohortFit(problem, replace(fit, covariance=replace(fit.covariance, borrows=True)))

    def average(self, rows: Array) -> Array:
        """The contrast that gives the mean effect in these rows."""
        design, weights = self.problem.design, self.problem.weights
        cells, [term] = design.variables[COHORT_TIME], design.terms_of[COHORT_TIME]
        totals = np.bincount(cells.values[rows], None if weights is None else weights[rows], len(cells.levels))
        contrast = np.zeros(design.width)
        contrast[term.columns] = totals[1:] / totals.sum()
        return contrast


def fit_by_cohort(setup: Setup, problem: Problem) -> Fit:
    """The treatment's coefficient is the mean effect over all treated rows, and the controls' are the full model's."""
    full, design = CohortFit.of(setup), problem.design
    change = 1.0 * (np.array(design.column_names)[:, None] == np.array(full.problem.design.column_names))
    [term] = design.terms_of[TREATMENT]
    change[term.start] = full.average(design.rows[TREATMENT] == 1)
    return replace(full.fit.changed(change), aliased=change @ full.fit.aliased > 0)
