"""A folder with simulated data and a config, and the ways to run reportgen in it."""

import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import yaml

from reportgen.cli import main

ROOT = Path(__file__).parent.parent.parent
MODEL = {"name": "main", "formula": "sales ~ spend + kind"}


def shops(regions=("east", "north", "west"), rows=30, seed=1):
    draw = np.random.default_rng(seed)
    region = np.repeat(regions, rows)
    spend, kind = draw.uniform(1, 9, len(region)).round(2), np.resize(["mall", "street"], len(region))
    sales = (20 + 2 * spend + 3 * (kind == "street") + draw.normal(size=len(region))).round(2)
    return pd.DataFrame({"sales": sales, "spend": spend, "kind": kind, "region": region})


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def launch(*arguments, before="", **options):
    """A real process, which runs the Python in `before` first."""
    code = f"{before}\nfrom reportgen.cli import launch\nlaunch()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **streams | options)


class Project:
    def __init__(self, folder, capsys):
        self.folder, self.out, self.capsys = folder, folder / "reports" / "shops", capsys
        self.data(shops())
        self.config()

    def data(self, frame):
        self._save("shops.csv", frame.to_csv(index=False))

    def config(self, **keys):
        self._save("shops.yaml", yaml.safe_dump({"data": "shops.csv", "models": [MODEL], **keys}))

    def _save(self, name, text):
        """By renaming, as editors do, so that --watch never sees half a file."""
        (self.folder / "draft").write_bytes(text.encode())
        (self.folder / "draft").replace(self.folder / name)

    def run(self, *arguments):
        status = main(list(map(str, arguments)))
        printed = self.capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    def build(self, *arguments, formats="json"):
        return self.run("build", "shops.yaml", "--format", formats, "--jobs", 1, *arguments)

    def results(self, group=""):
        return json.loads((self.out / group / "results.json").read_bytes())
