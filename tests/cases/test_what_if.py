"""Totals under a change, against predictions from statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from reportgen.errors import InputError
from tests.cases.test_scores import rows
from tests.compose.reports import all_text
from tests.statistics.helpers import build, fit


def asked(formula, change, frame=None, **settings):
    return fit(rows() if frame is None else frame, formula, what_if=[change], **settings)["what_if"]


def by_delta_method(result, total):
    steps = 1e-6 * np.eye(len(result.params))
    gradient = np.array([total(result.params + step) - total(result.params - step) for step in steps]) / 2e-6
    return total(result.params), np.sqrt(gradient @ result.cov_params() @ gradient)


def test_a_total_of_chances_and_its_error():
    frame = rows()
    result, own = smf.logit("yes ~ x + z", frame).fit(disp=0), frame[frame.g == "a"]

    def gain(beta):
        old, new = (
            1 / (1 + np.exp(-(beta.Intercept + beta.x * x + beta.z * own.z))) for x in (own.x, own.x.clip(upper=5))
        )
        return ((new - old) * own.w).sum()

    [found] = asked("yes ~ x + z", {"rows": "g == 'a'", "set": {"x": "min(x, 5)"}, "worth": "w"}, family="logit")
    assert (found["estimate"], found["std_error"]) == approx(by_delta_method(result, gain), rel=1e-5)
    assert (found["n"], found["changed"]) == (len(own), (own.x > 5).sum())


def test_a_logged_outcome_is_smeared_and_derived_columns_and_worth_follow():
    frame = rows().assign(real=lambda d: d.x / d.z)
    result = smf.ols("np.log(y) ~ np.log(real) + C(site)", frame).fit()
    dearer = frame.assign(x=1.1 * frame.x, real=1.1 * frame.real)
    totals = [(each.x * np.exp(result.predict(each))).sum() * np.exp(result.resid).mean() for each in (frame, dearer)]
    change, data = {"set": {"x": "x * 1.1"}, "worth": "x"}, {"derive": {"real": "x / z"}}
    [found] = asked("log(y) ~ log(real)", change, data=data, absorb="site")
    assert [found["before"], found["after"]] == approx(totals)
    ends = 100 * (1.1 ** (1 + result.conf_int().loc["np.log(real)"].to_numpy()) - 1)
    assert [found["percent"]["conf_low"], found["percent"]["conf_high"]] == approx(ends)


def test_moving_rows_to_another_absorbed_group_has_the_error_of_its_dummy():
    frame = rows()
    result, count = smf.ols("y ~ x + C(site)", frame).fit(), (frame.site == 0).sum()
    [found] = asked("y ~ x", {"rows": "site == 0", "set": {"site": 7}}, absorb="site")
    assert found["estimate"] == approx(count * result.params["C(site)[T.7]"])
    assert found["std_error"] == approx(count * result.bse["C(site)[T.7]"])


def test_stored_columns_move_with_their_raw_one_either_way():
    frame = rows().assign(x2=lambda d: d.x**2, lz=lambda d: np.log(d.z))
    result = smf.ols("y ~ x + I(x**2) + np.log(z)", frame).fit()
    changed = result.predict(frame.assign(x=frame.x + 1, z=frame.z * np.exp(0.1))).sum()
    [found] = asked("y ~ x + x2 + lz", {"set": {"x": "x + 1", "lz": "lz + 0.1"}}, frame)
    assert found["after"] == approx(changed)


def test_the_categories_of_an_outcome_keep_their_sum():
    found = asked("rating ~ x + g", {"set": {"g": "b"}}, family="multinomial")
    assert [row["category"] for row in found] == [0, 1, 2]
    assert [row["before"] for row in found] == approx(np.bincount(rows().rating))
    assert sum(row["estimate"] for row in found) == approx(0, abs=1e-8)


def test_it_leads_the_summary_with_its_caveat_and_warns_when_it_leaves_the_data():
    frame = rows()
    change = {"name": "More", "set": {"x": "x + 2"}}
    report = build(frame, "y ~ x + z", {"y": {"unit": "USD"}}, template="brief", what_if=[change])
    first = "".join(span.text for span in report.document.sections[0].blocks[1].items[0])
    assert first.startswith("More: an estimated rise of $")
    assert f"For {(frame.x + 2 > frame.x.max()).sum()} of them, the change takes x beyond the range" in first
    assert "which the data cannot prove" in first


def test_an_unclear_total_reads_as_no_direction():
    frame = rows().assign(y=lambda d: 10 + d.noise - d.groupby("d").noise.transform("mean") + 0.001 * d.d)
    text = all_text(build(frame, "y ~ d", template="brief", what_if=[{"name": "All", "set": {"d": 1}}]).document)
    assert "All: the average y could rise or fall" in text and "the data allow anything from" in text


@pytest.mark.parametrize(
    ("formula", "change", "words"),
    [
        ("y ~ x + g", {"set": {"g": "d1"}}, "has no level 'd1'"),
        ("y ~ x", {"set": {"x": "xx * 2"}}, "no column 'xx'"),
        ("y ~ x", {"set": {"z": 3}}, "neither the model nor `worth` uses 'z'"),
        ("y ~ log(x)", {"set": {"x": "x - 2"}}, "'x' would take a value that the formula can't"),
        ("y ~ d", {"set": {"d": 0.5}}, "'d' would take a value that the model has no estimate for"),
        ("y ~ x", {"set": {"x": 3}, "rows": "x > 100"}, "holds in no row"),
        ("sqrt(y) ~ x", {"set": {"x": 3}}, "means nothing"),
        ("y ~ x", {"set": {"x": "__import__('os')"}}, "not a function"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(formula, change, words):
    with pytest.raises(InputError, match=words):
        asked(formula, change)


def test_the_author_chooses_the_category_and_hears_of_the_others():
    [*_, found] = asked("g ~ x", {"set": {"x": 9}}, family="multinomial", category="a")
    assert "whose g is “a”" in found["headline"] and "for “b”" in found["sentence"] and "for “c”" in found["sentence"]
