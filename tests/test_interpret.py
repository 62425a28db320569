"""`interpret` must repeat statsmodels' own numbers, so statsmodels supplies every expected value."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel

import reportgen
from reportgen.families import FAMILIES
from reportgen.models.likelihood import Likelihood


@pytest.fixture(scope="module")
def workers():
    frame = pd.read_csv(Path(__file__).parent.parent / "examples" / "cps1985.csv")
    frame["member"] = (frame.union == "yes").astype(int)
    frame["years at school"] = frame.education
    frame["band"] = frame.age // 20
    frame["older"] = frame.age > 40
    frame["firm"] = np.arange(len(frame)) % 12
    frame["patchy"] = frame.experience.mask(frame.index % 7 == 0)
    return frame


def assert_same_rows(ours, result):
    """Terms are spelt and ordered differently, so rows are paired by their estimates."""
    theirs = np.column_stack([result.params, result.bse, result.conf_int(), result.pvalues])
    found = ours.sort_values("estimate")[["estimate", "std_error", "conf_low", "conf_high", "p_value"]]
    np.testing.assert_allclose(found, theirs[np.argsort(theirs[:, 0])], rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("covariance", ["nonrobust", "HC0", "HC3", "cluster"])
@pytest.mark.parametrize(("fitter", "outcome"), [(smf.ols, "wage"), (smf.logit, "member"), (smf.probit, "member")])
def test_estimates_and_intervals_are_the_models_own(workers, fitter, outcome, covariance):
    options = {"cov_type": covariance} | ({"cov_kwds": {"groups": workers.firm}} if covariance == "cluster" else {})
    options |= {} if fitter is smf.ols else {"disp": False}
    result = fitter(f"{outcome} ~ education + age + gender", workers).fit(**options)
    report = reportgen.interpret(result)
    assert_same_rows(report.coefficients, result)
    centred = workers.assign(
        education=workers.education - workers.education.mean(), age=workers.age - workers.age.mean()
    )
    assert_same_rows(report.centered, fitter(result.model.formula, centred).fit(**options))
    assert ("few_clusters" in set(report.notes.code)) == (covariance == "cluster")
    assert report.html


@pytest.mark.parametrize(
    "formula",
    [
        "np.log(wage) ~ np.log(education) + gender",
        "wage ~ patchy + I(patchy**2)",
        "wage ~ age + np.power(age, 2)",
        "wage ~ age + np.square(age)",
        "wage ~ C(band) + older",
        "wage ~ C(band, Treatment(reference=2))",
        "wage ~ C(occupation, Treatment('sales')) * education",
        "wage ~ C(occupation, Treatment(reference='worker'))",
        "wage ~ C(occupation, Treatment(2))",
        "wage ~ Q('years at school') + C(Q(\"gender\"), Treatment('male'))",
        "wage ~ (education + age + gender) ** 2",
        "wage ~ 0 + gender + np.sqrt(age)",
        "wage ~ 1",
    ],
)
def test_formulas_keep_their_meaning(workers, formula):
    result = smf.ols(formula, workers).fit(cov_type="HC1", use_t=True)
    report = reportgen.interpret(result)
    assert_same_rows(report.coefficients, result)
    assert report.results["models"][0]["n"] == result.nobs


def test_dropped_rows_are_counted_and_clusters_keep_their_degrees_of_freedom(workers):
    kept = workers.dropna()
    result = smf.ols("wage ~ patchy", workers).fit(cov_type="cluster", cov_kwds={"groups": kept.firm}, use_t=True)
    report = reportgen.interpret(result, predict=[{"patchy": 10}])
    assert_same_rows(report.coefficients, result)
    [model] = report.results["models"]
    assert sum(drop["rows"] for drop in model["dropped"]) == len(workers) - len(kept)
    assert "se" not in model["specification"]
    np.testing.assert_allclose(report.predictions[["conf_low", "conf_high"]], result.t_test([1, 10]).conf_int())


def test_a_subset_a_repeated_index_and_unused_levels(workers):
    frame = workers.set_index("firm").astype({"occupation": "category"})
    result = smf.ols("wage ~ patchy + gender", frame[frame.occupation != "sales"]).fit()
    assert_same_rows(reportgen.interpret(result).coefficients, result)
    result = smf.ols("wage ~ age", workers, subset=workers.gender == "male").fit()
    assert_same_rows(reportgen.interpret(result).coefficients, result)


def test_a_logits_average_slope_and_a_binomial_glm(workers):
    result = smf.logit("member ~ age + education", workers).fit(disp=False, cov_type="HC0")
    effects = reportgen.interpret(result).effects.query("kind == 'slope' and variable == 'age'")
    [ours] = [row for row in effects.to_dict("records") if not row["at"]]
    margins = result.get_margeff()
    expected = 100 * np.array([margins.margeff[0], *margins.conf_int()[0]])
    np.testing.assert_allclose([ours["estimate"], ours["conf_low"], ours["conf_high"]], expected, rtol=1e-5)
    result = smf.glm("member ~ age", workers, family=sm.families.Binomial()).fit()
    assert_same_rows(reportgen.interpret(result).coefficients, result)


def test_settings_reach_the_report(workers):
    result = smf.ols("wage ~ education + age", workers).fit()
    report = reportgen.interpret(result, title="Pay", focus=["age"], variables={"wage": {"label": "hourly pay"}})
    assert report.document.title == "Pay" and "hourly pay" in report.html
    assert report.results["models"][0]["focus"] == ["age"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("fit", "cause"),
    [
        (lambda d: smf.ols("wage ~ age", d), "fit()"),
        (lambda d: sm.OLS(d.wage, sm.add_constant(d.age)).fit(), "arrays"),
        (lambda d: smf.quantreg("wage ~ age", d).fit(), "QuantReg"),
        (
            lambda d: smf.glm("member ~ age", d, family=sm.families.Binomial(sm.families.links.CLogLog())).fit(),
            "CLogLog",
        ),
        (lambda d: smf.ols("wage ~ age", d).fit_regularized(alpha=1), "fit()"),
        (lambda d: smf.ols("wage ~ I(age ^ 2)", d).fit(), "mean something else"),
        (lambda d: smf.ols("wage ~ np.tanh(age)", d).fit(), "tanh"),
        (lambda d: smf.logit("member ~ age", d).fit(disp=False, maxiter=1), "converge"),
        (lambda d: smf.ols("np.log(education - 2.5) ~ age", d).fit(), "log"),
        (lambda d: smf.glm("union ~ age", d, family=sm.families.Binomial()).fit(), "0 and 1"),
    ],
)
def test_refusals_say_why(workers, fit, cause):
    result = fit(workers)
    with pytest.raises(reportgen.InputError) as refusal:
        reportgen.interpret(result)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("key", ["se", "data", "by", "checks", "models"])
def test_settings_that_would_change_the_fit_are_refused(workers, key):
    with pytest.raises(reportgen.InputError, match=f"'{key}'"):
        reportgen.interpret(smf.ols("wage ~ age", workers).fit(), **{key: "x"})


def test_a_two_way_covariance_is_kept_though_it_is_not_positive_definite(workers):
    groups = np.column_stack([workers.firm % 4, workers.band])
    result = smf.ols("wage ~ education + age + gender + occupation", workers).fit(
        cov_type="cluster", cov_kwds={"groups": groups}
    )
    assert np.linalg.eigvalsh(result.cov_params())[0] < 0
    variances = np.diag(result.cov_params())
    ours = reportgen.interpret(result).coefficients.sort_values("estimate").std_error.astype(float)
    np.testing.assert_allclose(ours, np.sqrt(np.where(variances > 0, variances, np.nan))[np.argsort(result.params)])


def test_levels_are_in_the_fits_order_and_a_logged_float32_is_read(workers):
    frame = workers.astype({"wage": "float32"})
    result = smf.ols("np.log(wage) ~ C(gender, levels=['male', 'female'])", frame).fit()
    report = reportgen.interpret(result)
    np.testing.assert_allclose(report.coefficients.estimate, result.params, rtol=1e-6)
    assert report.effects.reference[0] == "male"


GAMMA = sm.families.Gamma(sm.families.links.Log())
FITS = {
    "wls": lambda d: smf.wls("wage ~ patchy + gender", d, weights=d.age).fit(),
    "weights that no column holds": lambda d: smf.wls("wage ~ patchy", d, weights=1 / d.age).fit(cov_type="HC1"),
    "gaussian": lambda d: smf.glm("wage ~ patchy", d, freq_weights=d.band + 1).fit(),
    "logit with an offset": lambda d: smf.logit("member ~ age", d, offset=d.education / 20).fit(disp=False),
    "weighted binomial": lambda d: smf.glm("member ~ age", d, family=sm.families.Binomial(), var_weights=d.wage).fit(),
    "hits and misses": lambda d: smf.glm("experience + education ~ wage", d, family=sm.families.Binomial()).fit(),
    "poisson": lambda d: smf.poisson("experience ~ wage + gender", d, exposure=d.age).fit(disp=False, cov_type="HC0"),
    "poisson glm": lambda d: smf.glm("experience ~ wage", d, family=sm.families.Poisson(), offset=np.log(d.age)).fit(),
    "negative binomial glm": lambda d: smf.glm(
        "experience ~ wage", d, family=sm.families.NegativeBinomial(alpha=0.4)
    ).fit(),
    "gamma": lambda d: smf.glm("wage ~ patchy * gender", d, family=GAMMA, var_weights=d.age).fit(),
}


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.SpecificationWarning")
@pytest.mark.parametrize("kind", FITS)
def test_every_family_is_read_with_its_weights_and_offset_and_is_not_solved_again(workers, kind, monkeypatch):
    result = FITS[kind](workers)
    with monkeypatch.context() as patch:
        patch.delattr(Likelihood, "_climb")
        report = reportgen.interpret(result)
    assert_same_rows(report.coefficients, result)
    assert report.html


def test_a_negative_binomial_keeps_its_own_alpha_and_exposure(workers):
    result = smf.negativebinomial("experience ~ wage", workers, exposure=workers.education).fit(disp=False, maxiter=200)
    report = reportgen.interpret(result, predict=[{"wage": 10, "education": 12}])
    np.testing.assert_allclose(report.coefficients[["estimate", "std_error"]].T, [result.params[:2], result.bse[:2]])
    assert report.results["models"][0]["statistics"]["alpha"] == result.params["alpha"]
    np.testing.assert_allclose(report.predictions.estimate, result.predict({"wage": [10]}, exposure=12))


def test_every_family_names_its_model_in_statsmodels():
    assert all(family.statsmodels for family in FAMILIES.values())


@pytest.fixture(scope="module")
def grouped():
    frame = pd.read_csv(Path(__file__).parent / "reference" / "grouped.csv")
    return frame.assign(name=[f"site {site}" for site in frame.site], patchy=frame.x.mask(frame.index % 9 == 0))


FURTHER = {
    "ordered": lambda d: OrderedModel.from_formula("rating ~ patchy + kind", d, distr="logit").fit(
        method="bfgs", disp=0
    ),
    "probit": lambda d: OrderedModel.from_formula("rating ~ x * kind", d).fit(method="bfgs", disp=0),
    "multinomial": lambda d: smf.mnlogit("rating ~ patchy + kind", d).fit(disp=0),
    "robust": lambda d: smf.mnlogit("rating ~ x", d).fit(disp=0, cov_type="cluster", cov_kwds={"groups": d.site}),
    "cox": lambda d: smf.phreg("time ~ patchy + kind", d, status="died", strata="ward", ties="efron").fit(),
    "clustered": lambda d: smf.phreg("time ~ x", d, status=d.died.to_numpy(), ties="efron").fit(groups=d.site),
    "mixed": lambda d: smf.mixedlm("y ~ x + kind", d, groups=d.name).fit(),
    "slopes": lambda d: smf.mixedlm("y ~ patchy", d, groups="site", re_formula="~patchy", missing="drop").fit(),
}


@pytest.mark.parametrize("name", FURTHER)
def test_categories_times_and_groups_keep_their_own_numbers(grouped, name):
    result = FURTHER[name](grouped)
    report = reportgen.interpret(result)
    ours = report.coefficients.sort_values("estimate")[["estimate", "std_error", "p_value"]]
    theirs = np.column_stack([np.ravel(each) for each in (result.params, result.bse, result.pvalues)])[: len(ours)]
    np.testing.assert_allclose(ours, theirs[np.argsort(theirs[:, 0])], rtol=1e-6, atol=1e-10)
    if name == "slopes":
        spreads = [row["sd"] for row in report.results["models"][0]["variance"]]
        assert spreads == pytest.approx(np.sqrt([*np.diag(result.cov_re), result.scale]), rel=1e-4)
    assert report.html


@pytest.mark.filterwarnings("ignore")
def test_fits_that_our_sentences_would_misdescribe_are_refused(grouped):
    for result, cause in [
        (smf.phreg("time ~ x", grouped, status="died").fit(), "efron"),
        (smf.mixedlm("y ~ x", grouped, groups="site").fit(reml=False), "REML"),
        (OrderedModel.from_formula("rating ~ x + kind", grouped).fit(maxiter=5, disp=0), "not the best fit"),
    ]:
        with pytest.raises(reportgen.InputError, match=cause):
            reportgen.interpret(result)
