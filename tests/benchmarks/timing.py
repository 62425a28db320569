"""Wall time and peak memory of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))
# Without compiled bytecode, every run would pay for compiling its libraries.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def measure(command, folder):
    """Memory is the peak of the sum over the process and its children, sampled twenty times a second."""
    peak, done = 0, threading.Event()

    def sample(process):
        nonlocal peak
        while not done.wait(0.05):
            with suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=subprocess.STDOUT)
        threading.Thread(target=sample, args=(process,), daemon=True).start()
        status = os.waitstatus_to_exitcode(os.waitpid(process.pid, 0)[1])
        seconds = time.perf_counter() - start
        done.set()
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return Cost(seconds, peak / 2**20)


def build(config, *options):
    return [REPORTGEN, "build", str(config), "--force", *options]


def race(commands, folder, runs):
    """The median cost of each command. They take turns, so that a busy spell slows them alike."""
    rounds = [{name: measure(command, folder) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds), max(costs[name].mebibytes for costs in rounds)
        )
        for name in commands
    }
