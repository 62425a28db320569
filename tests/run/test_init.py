from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.run.project import ROOT, shops


def starter(project, data, *arguments):
    done = project.run("init", data, "--out", "configs/first.yaml", *arguments)
    assert done.status == 0, done.err
    assert project.run("build", "configs/first.yaml", "--format", "json").status == 0
    return yaml.safe_load(Path("configs/first.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "outcome"), {"cps1985": "log(wage)", "hmda": "deny", "indo_rct": "outcome"}.items())
def test_an_evident_outcome_is_the_one_that_the_data_are_known_for(project, name, outcome):
    [model] = starter(project, ROOT / "examples" / f"{name}.csv")["models"]
    assert model["formula"].startswith(f"{outcome} ~ ")
    assert model.get("family") == (None if name == "cps1985" else "logit")


def test_ids_copies_and_constants_are_left_out(project):
    data = shops()
    extras = {"SHOPID": np.arange(90) * 7, "n": np.arange(90), "cents": data.spend * 100, "logged": np.log(data.sales)}
    project.data(data.assign(**extras, country="x", name=[f"shop {n}" for n in range(90)]))
    assert starter(project, "shops.csv")["models"][0]["formula"] == "sales ~ spend + kind"


def test_awkward_names_and_a_missing_code_that_is_only_suggested(project):
    data = shops()
    data["spend"] = data.spend.mask(data.index % 9 == 0, -999)
    project.data(data.set_axis(["net: #1", "a, b", "null", "on"], axis=1))
    config = starter(project, "shops.csv", "--outcome", "net: #1")
    assert "missing" not in str(config)
    assert "# add `missing: [-999]`" in Path("configs/first.yaml").read_text(encoding="utf-8")


def test_keys_of_data_can_be_given(project):
    project.data(shops(regions=("EU", "NA")))
    config = starter(project, "shops.csv", "--read", "missing=[]", "--read", "columns={cost: 2}")
    assert config["models"][0]["formula"] == "sales ~ cost + kind"
    assert "# Next best: region" in Path("configs/first.yaml").read_text(encoding="utf-8")


def test_a_column_that_cannot_be_read_is_named(project):
    project.data(shops(regions=("EU", "NA")))
    assert "region" not in starter(project, "shops.csv")["models"][0]["formula"]
    assert Path("configs/first.yaml").read_text(encoding="utf-8").endswith(": region\n")


def test_it_never_overwrites(project):
    before = Path("shops.yaml").read_bytes()
    assert project.run("init", "shops.csv").status == 2
    assert Path("shops.yaml").read_bytes() == before


def test_a_wrong_outcome_is_refused(project):
    failed = project.run("init", "shops.csv", "--out", "a.yaml", "--outcome", "sails")
    assert failed.status == 2 and "'sales'" in failed.err
    project.data(shops().assign(name=[f"shop {n}" for n in range(90)]))
    assert project.run("init", "shops.csv", "--out", "a.yaml", "--outcome", "name").status == 2
    assert not Path("a.yaml").exists()
