"""What only a real process shows: imports, signals, watching, and runs side by side."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.publish.manifest import WORKSPACE
from tests.run.project import contents, launch, shops, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
QUICK = ("build", "shops.yaml", "--format", "html,json")
HEAVY = {"pandas", "numpy", "scipy", "pyarrow", "statsmodels", "matplotlib", "weasyprint"}
NO_PANGO = """
import cffi
def absent(*_):
    raise OSError("cannot load library")
cffi.FFI.dlopen = absent
"""
KILL = """
import importlib, os, signal
module = importlib.import_module("reportgen.{module}")
original = getattr(module, "{function}")
def fatal(*arguments):
    original(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(module, "{function}", fatal)
"""


def finished(process):
    out, err = process.communicate(timeout=120)  # also waits for any worker, which holds the same pipes
    return process.returncode, out, err


def test_help_an_error_and_an_unchanged_rerun_import_nothing_heavy(project):
    project.config(checks={"forbid_notes": ["rows_droped"]})
    Path("shops.yaml").rename("wrong-check.yaml")
    Path("wrong-key.yaml").write_text("data: shops.csv\nmodel: []\n")
    project.config()
    project.run(*QUICK)
    for arguments, status in (
        (["--help"], 0),
        (["build", "wrong-key.yaml"], 2),
        (["build", "wrong-check.yaml"], 2),
        (QUICK, 0),
    ):
        command = [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == status and "reportgen.cli" in imported and not imported & HEAVY


def test_without_pango_the_html_is_written_and_one_line_says_what_to_install(project):
    status, out, err = finished(launch("build", "shops.yaml", before=NO_PANGO))
    assert status == 1 and len(err.splitlines()) == len(out.splitlines()) == 1 and "libpango" in err
    assert set(contents(project.out)) == {".reportgen-manifest.json", "report.html", "results.json"}


def test_every_format_has_the_same_bytes_on_a_rerun(project):
    project.config(template="update")
    build = ["build", "shops.yaml", "--format", "html,pdf,json,docx,tex,xlsx", "--out"]
    runs = [launch(*build, seed, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    assert [finished(run)[0] for run in runs] == [0, 0]
    assert contents(Path("1")) == contents(Path("2"))


@pytest.mark.parametrize(
    ("module", "function", "keys", "survivor"),
    [
        ("study.analysis", "analyse", {}, "old"),
        ("publish.staging", "_obstacles", {}, "old"),
        ("run.groups", "compose_index", {"by": "region"}, "old"),
        ("publish.staging", "_replace", {}, "new"),
    ],
)
def test_a_kill_leaves_a_whole_report_and_the_next_run_tidies_up(project, module, function, keys, survivor):
    def report(folder):
        return {name: content for name, content in contents(folder).items() if not name.startswith(".")}

    project.config(template="update", **keys)
    project.run(*QUICK, "--jobs", 1)
    (project.out / "mine.txt").write_text("mine")
    reports = {"old": report(project.out)}
    project.config(template="update", title="New", **keys)
    status, *_ = finished(launch(*QUICK, "--jobs", 2, before=KILL.format(module=module, function=function)))
    left = report(project.out)
    assert status == -signal.SIGKILL and project.run(*QUICK, "--jobs", 1, "--force").status == 0
    reports["new"] = report(project.out)
    assert left == reports[survivor] and reports["old"] != reports["new"] and left["mine.txt"] == b"mine"
    assert not (project.out / WORKSPACE).exists()


def test_two_builds_at_once_leave_one_of_them_whole(project):
    for name in "ab":
        project.config(title=f"Report {name}", by="region", template="update")
        Path("shops.yaml").rename(f"{name}.yaml")
    runs = [launch("build", f"{name}.yaml", "--format", "json", "--out", project.out) for name in "ab"]
    assert [finished(run)[0] for run in runs] == [0, 0]
    assert len({project.results(region)["title"] for region in ("east", "north", "west")}) == 1
    assert os.listdir(project.out.parent) == ["shops"]


def test_watch_survives_a_broken_config_and_refits_only_for_new_numbers(project):
    count_fits = (
        # A shell's background job, as the tests may be, starts with Ctrl-C ignored.
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "import reportgen.study.analysis as module\n"
        "original = module.analyse\n"
        "module.analyse = lambda *arguments: print('FIT', flush=True) or original(*arguments)"
    )
    log = Path("reports/log")
    log.parent.mkdir()
    Path("shops.yaml").write_text("models: [")

    def saved(action, word):
        before = log.read_text().count(word)
        action()
        wait_for(lambda: log.read_text().count(word) > before)

    with log.open("w") as file:
        watcher = launch(*QUICK, "--watch", before=count_fits, stdout=file, stderr=file)
    try:
        wait_for(lambda: "reportgen: " in log.read_text())
        saved(project.config, "Wrote")
        saved(lambda: project.config(titel="x"), "titel")
        saved(lambda: project.config(variables={"spend": {"label": "outlay"}}), "Wrote")
        assert log.read_text().count("FIT") == 1
        project.run(*QUICK, "--out", "reports/cold")
        assert (project.out / "report.html").read_bytes() == Path("reports/cold/report.html").read_bytes()
        saved(lambda: project.data(shops(rows=20)), "Wrote")
        assert log.read_text().count("FIT") == 2 and project.results()["models"][0]["n"] == 60
        saved(lambda: project.config(variables={"spend": {"label": "outlay", "step": 1}}), "Wrote")
        assert log.read_text().count("FIT") == 3
        saved(lambda: project.config(by="region"), "index.html")
        watcher.send_signal(signal.SIGINT)
        assert watcher.wait(60) == 130 and "Traceback" not in log.read_text()
    finally:
        watcher.kill()


def unheard(arguments, redirection):
    """The exit status and all that was printed. Descriptor 0 is a pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "reportgen", *arguments]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, stdin=writer, capture_output=True, text=True, env=buffered)
    os.close(writer)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("redirection", [">&-", ">&0", ">&- 2>&-", ">&0 2>&0"])
def test_a_build_needs_no_reader(project, redirection):
    project.config(by="region")
    project.data(shops(regions=("east", "west", "")))  # the rows in no group bring a warning
    status, printed = unheard([*QUICK, "--jobs", "2"], redirection)
    assert status == 0 and all(line.startswith("reportgen: 30 rows") for line in printed.splitlines())
    assert "up to date" in project.run(*QUICK).out
    for arguments in (["--help"], ["schema"]):
        assert unheard(arguments, redirection) == (0, "")
    assert unheard(["build", "absent.yaml"], redirection)[0] == unheard(["bild"], redirection)[0] == 2


def test_a_result_that_cannot_be_printed_is_a_failure():
    status, printed = unheard(["schema"], "1</dev/null")
    assert status == 1 and printed.startswith("reportgen: could not write to standard output")
