from datetime import date, timedelta

import pytest

from tests.run.project import MODEL, ROOT, shops


@pytest.mark.parametrize(
    ("passing", "failing"),
    [
        ({"min_rows": 81}, {"min_rows": 82}),
        ({"max_dropped": 0.1}, {"max_dropped": 0.09}),
        ({"max_age_days": 12}, {"max_age_days": 8}),
        ({"forbid_notes": "perfect_fit"}, {"forbid_notes": "rows_dropped"}),
        ({"effects": [{"variable": "spend", "min": 1.5, "max": 2.5}]}, {"effects": [{"variable": "spend", "max": 1}]}),
        (
            {"effects": [{"variable": "kind", "level": "street", "model": "main", "min": 2}]},
            {"effects": [{"variable": "kind", "level": "street", "min": 4}]},
        ),
    ],
)
def test_each_check_on_both_sides_of_its_limit(project, passing, failing):
    data = shops().assign(day=date.today() - timedelta(10))
    project.data(data.assign(spend=data.spend.mask(data.index < 9)))
    source = {"path": "shops.csv", "time": "day"}
    project.config(data=source, checks=failing)
    failed = project.build()
    assert failed.status == 3 and f"checks.{next(iter(failing))}" in failed.err
    assert not project.out.parent.exists()
    project.config(data=source, checks=passing)
    assert project.build().status == 0


def test_a_difference_in_differences_can_be_checked(project):
    """Kiel and McClain's estimate is −$11,864."""
    model = {"formula": "rprice ~ nearinc * y81", "did": {"group": "nearinc", "period": "y81"}}
    for low, status in ((-11_865, 0), (-11_863, 3)):
        checks = {"effects": [{"variable": "did", "min": low}]}
        project.config(data=str(ROOT / "examples" / "kielmc.csv"), models=[model], checks=checks)
        assert project.build().status == status


@pytest.mark.parametrize("keys", [{}, {"by": "region"}])
def test_unchanged_data_grow_too_old(project, monkeypatch, keys):
    data = shops()
    ages = [20 if keys and region != "west" else 25 for region in data.region]
    project.data(data.assign(day=[date(2024, 1, 31) - timedelta(age) for age in ages]))
    project.config(data={"path": "shops.csv", "time": "day"}, checks={"max_age_days": 26}, **keys)
    now = (date(2024, 1, 31) - date(1970, 1, 1)).days * 86_400
    monkeypatch.setattr("time.time", lambda: now)
    assert project.build().status == 0
    now += 2 * 86_400
    failed = project.build()
    assert failed.status == 3 and ("'west'" in failed.err) == bool(keys) and "'east'" not in failed.err


def test_one_groups_failed_check_publishes_no_group(project):
    data = shops()
    project.data(data.assign(sales=data.sales.mask(data.region == "west", -data.sales)))
    project.config(by="region", checks={"effects": [{"variable": "spend", "min": 0}]})
    failed = project.build("--jobs", 2)
    assert failed.status == 3 and "'west'" in failed.err and not project.out.parent.exists()


def test_mistakes_in_checks_come_together_before_the_data_are_read(project):
    effects = [{"variable": "spend", "model": "mian", "min": 0}, {"variable": "spend"}]
    project.config(data="absent.csv", checks={"forbid_notes": ["rows_droped"], "max_age_days": 1, "effects": effects})
    failed = project.build()
    assert failed.status == 2 and "absent.csv" not in failed.err
    assert all(fix in failed.err for fix in ("'rows_dropped'", "'main'", "data.time", "min, max"))


@pytest.mark.parametrize("check", [{"variable": "spent"}, {"variable": "kind", "level": "mall"}])
def test_an_effect_that_the_model_lacks_never_passes(project, check):
    project.config(models=[MODEL], checks={"effects": [{**check, "min": 0}]})
    assert project.build().status == 2
