import os
import re
import socket
from urllib.parse import unquote

import distributed
import numpy as np
import pandas as pd
import pytest

from tests.run.project import contents, shops


@pytest.fixture(autouse=True)
def grouped(project):
    project.config(by="region")


def test_each_group_is_fitted_to_its_own_rows(project):
    project.config(by="region", models=[{"formula": "sales ~ spend"}])
    assert project.build().status == 0
    for region, rows in shops().groupby("region"):
        found = [row["estimate"] for row in project.results(region)["models"][0]["coefficients"]]
        np.testing.assert_allclose(found, np.polyfit(rows.spend, rows.sales, 1)[::-1])


def test_a_groups_report_owes_nothing_to_the_others(project):
    def east():
        assert project.build(formats="html,json").status == 0
        digest = project.results("east")["provenance"]["data_sha256"].encode()
        return [
            re.sub(digest[:8] + rb"[0-9a-f]*", b"", file) for _, file in sorted(contents(project.out / "east").items())
        ]

    before, data = east(), shops()
    others = shops(regions=("north", "zenith"), seed=5).replace({"mall": "airport"})
    others.loc[:5, "spend"], others.loc[6:9, "sales"] = -999, np.nan
    project.data(pd.concat([data[data.region == "east"], others]))
    assert east() == before
    assert not (project.out / "west").exists()


def test_more_processes_and_a_cluster_give_the_same_bytes(project):
    project.build("--out", "one", formats="html,json")
    project.build("--out", "two", "--jobs", 2, formats="html,json")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster:
        done = project.build("--out", "cluster", "--scheduler", cluster.scheduler_address, formats="html,json")
    assert done.status == 0
    one = contents(project.folder / "one")
    assert len(one) == 8 and one == contents(project.folder / "two") == contents(project.folder / "cluster")


def test_a_scheduler_that_does_not_answer(project, monkeypatch):
    monkeypatch.setattr("reportgen.run.parallel.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        failed = project.build("--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert failed.status == 2 and "--scheduler" in failed.err and not project.out.parent.exists()


def test_a_failed_group_is_listed_and_its_old_report_goes(project):
    project.build()
    project.data(shops()[:61])
    for _ in range(2):  # a rerun must fail as loudly as the first
        failed = project.build()
        assert failed.status == 1 and "region 'west'" in failed.err
    assert set(os.listdir(project.out)) == {".reportgen-manifest.json", "index.html", "east", "north"}
    index = (project.out / "index.html").read_text(encoding="utf-8")
    assert "west" in index.lower() and "shops.yaml" not in index


def test_nothing_is_written_if_every_group_fails(project):
    project.data(shops(rows=1))
    assert project.build().status == 2 and not project.out.parent.exists()


def test_rows_without_a_group_are_counted(project):
    project.data(shops(regions=("east", "west", "")))
    done = project.build()
    assert done.status == 0 and "30 rows" in done.err


def test_unsafe_names_stay_inside_and_are_linked(project):
    regions = ("../x", "a/b", "CON", "index.html", "<b>#?%", "São Paulo", "Straße", "STRASSE", "East", "east")
    project.data(shops(regions=regions, rows=10))
    assert project.build().status == 0
    assert os.listdir(project.out.parent) == ["shops"]
    index = (project.out / "index.html").read_text(encoding="utf-8")
    folders = [unquote(link) for link in re.findall(r'href="([^"]+)/results.json"', index)]
    assert sorted(project.results(folder)["group"] for folder in folders) == sorted(regions)
    assert len({folder.casefold() for folder in folders}) == len(regions) and "<b>#" not in index
