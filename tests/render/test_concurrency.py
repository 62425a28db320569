"""Reports written in threads, as Dask's workers do, and with a second process."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from reportgen.run.files import make_files
from tests.render.pages import Parts, holding, pdf_of

IN_THREADS = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
import matplotlib
from weasyprint.text.fonts import FontConfiguration
from reportgen.document.blocks import Look
from reportgen.render.formats import write
from tests.render.pages import Parts, holding, say

# Holds open the moment in which a font is known to WeasyPrint and not yet to Pango.
add, added = FontConfiguration.add_font_face, set()
def add_slowly(fonts, rule, fetcher):
    if (key := (fonts, str(rule))) not in added:
        added.add(key)
        time.sleep(0.1)
        add(fonts, rule, fetcher)
FontConfiguration.add_font_face = add_slowly

matplotlib.use("template")
matplotlib.rcParams["lines.linewidth"] = 7
before = dict(matplotlib.rcParams)
documents = [holding(say("Text"), Parts().figure(), template=name) for name in ("appendix", "brief")]
jobs = [(document, format) for format in ("pdf", "docx") for document in documents * 3]
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(6) as pool:
    together = list(pool.map(lambda job: write(*job), jobs))
assert dict(matplotlib.rcParams) == before
matplotlib.rcdefaults()
alone = {index: write(*jobs[index]) for index in (0, 1, 6, 7)}
assert together == [alone[index // 6 * 6 + index % 2] for index in range(12)]
"""
WITH_SECOND_PROCESS = """
import multiprocessing, os, sys
from reportgen.run.files import make_files
from reportgen.run.workers import second_process
from tests.render.pages import Parts, holding, html_of

multiprocessing.set_start_method(sys.argv[1])
parts = Parts()
document = holding(*(parts.figure() for _ in range(7)))  # enough for both processes to draw some
with second_process() as helper:
    helped = make_files(document, dict, ["html", "pdf"], helper)
assert helped[0]["report.html"] == html_of(document)
print(*sorted(helped[0]), flush=True)
os._exit(0)  # as the command does
"""


def run(code, *arguments, **options):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, **options)


def test_threads_write_what_one_alone_would_and_leave_matplotlib_as_it_was():
    done = run(IN_THREADS)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="has only spawn")
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_the_second_process_leaves_no_warning_and_no_fonts_behind(method, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    done = run(WITH_SECOND_PROCESS, method, env=os.environ | {"TMPDIR": str(scratch)})
    assert (done.stdout, done.stderr) == ("report.html report.pdf\n", "")
    assert not list(scratch.rglob("weasyprint*"))


def test_the_pdf_is_still_written_if_the_second_process_died_early():
    document = holding(Parts().figure())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as helper:
        assert helper.submit(os._exit, 1).exception()
        assert make_files(document, dict, ["pdf"], helper) == ({"report.pdf": pdf_of(document)}, [])


def test_a_script_gets_the_same_pdf_with_and_without_a_second_process(tmp_path):
    code = """
import multiprocessing, sys, reportgen
report = reportgen.build("configs/cars.yaml")
report.save(sys.argv[1] + "/helped", "pdf")
assert not multiprocessing.active_children()
import weasyprint
report.save(sys.argv[1] + "/alone", "pdf")
"""
    done = run(code, str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "helped/report.pdf").read_bytes() == (tmp_path / "alone/report.pdf").read_bytes()
