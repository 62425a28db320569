"""reportgen beside a Python script and a Quarto document that make the same tables and figures.

docs/performance.md gives the method.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.timing import ENVIRONMENT, REPORTGEN, build, measure, race

WORKLOAD = Path(__file__).with_name("workload")
PEER_PACKAGES = ("statsmodels", "matplotlib", "weasyprint", "marginaleffects", "polars<2")
PAPER, MILLION = 28_155, 1_000_000


def peer_python(folder):
    """The peer has its own environment, which is made on first use."""
    uv, python = [sys.executable, "-m", "uv", "--quiet"], str(folder.absolute() / "bin" / "python")
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", python, *PEER_PACKAGES], check=True)
    return python


def survey(rows):
    """The 1988 Current Population Survey, resampled to any size."""
    workers = pd.read_csv(WORKLOAD / "cps1988.csv.gz")
    if rows == len(workers):
        return workers
    random, workers = np.random.default_rng(1), workers.sample(rows, replace=True, random_state=1)
    # Jitter, so that repeated rows give no shortcut that real data would not.
    wage = workers.wage * random.lognormal(0, 0.05, rows)
    return workers.assign(wage=wage.round(2), experience=(workers.experience + random.uniform(0, 1, rows)).round(3))


def rebuild_seconds(folder, edits=5):
    """From saving a changed label to the new page, under --watch."""
    config, times = folder / "report.yaml", []
    original = config.read_text()
    command = [REPORTGEN, "build", config.name, "--watch", "--format", "html", "--out", "watched"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as watcher:
        written = (line for line in watcher.stdout if line.startswith("Wrote"))
        next(written)
        for edit in range(edits):
            time.sleep(0.3)
            start = time.perf_counter()
            config.write_text(original.replace("label: weekly wage", f"label: weekly pay {edit}"))
            next(written)
            times.append(time.perf_counter() - start)
        watcher.terminate()
    config.write_text(original)
    return sorted(times)[edits // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-env", type=Path, default=Path("build/peer"))
    parser.add_argument("--rows", type=int, nargs="+", default=[PAPER, MILLION, 10 * MILLION])
    args = parser.parse_args()
    python, ours = peer_python(args.peer_env), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("report.yaml", "peer.py", "peer.qmd"):
            shutil.copyfile(WORKLOAD / name, folder / name)
        for rows in args.rows:
            survey(rows).to_csv(folder / "wages.csv", index=False)
            measure(build("report.yaml", "--format", "json"), folder)  # so that nobody pays for a cold disk
            peers = {"peer.py": [python, "peer.py"]} if rows <= MILLION else {}
            if rows == PAPER and shutil.which("quarto"):
                peers["peer.qmd"] = ["quarto", "render", "peer.qmd"]
            costs = race({"reportgen": build("report.yaml")} | peers, folder, 3 if rows <= PAPER else 2)
            ours[rows] = own = costs.pop("reportgen")
            print(f"{rows:,} rows: reportgen {own}", flush=True)
            for name, cost in costs.items():
                slower, larger = cost.seconds / own.seconds, cost.mebibytes / own.mebibytes
                print(f"  {name} {cost}: {slower:.1f}× the time, {larger:.1f}× the memory")
            if rows > MILLION and MILLION in ours:
                print(f"  {own.seconds / ours[MILLION].seconds:.1f}× our time at a million rows")
            if rows == PAPER:
                cold = race({"html": build("report.yaml", "--format", "html")}, folder, 3)["html"].seconds
                share = rebuild_seconds(folder) / cold
                print(f"  a rebuild under --watch takes {share:.2f} of a cold build to HTML ({cold:.2f} s)")


if __name__ == "__main__":
    main()
