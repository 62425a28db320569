"""`reportgen build`, once or on every save. Heavy libraries are imported only when there is work to do."""

import gc
import webbrowser
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from reportgen.collector import collector_paused
from reportgen.config.loader import load_config
from reportgen.config.schema import Config
from reportgen.errors import ReportError, listing
from reportgen.run import terminal
from reportgen.run.fingerprint import is_plainly_current
from reportgen.run.preflight import preflight
from reportgen.run.request import Request, RunSummary, usable_cores


def build(path: Path, template: str | None, request: Request, show: bool) -> int:
    config, request = _prepared(path, template, request)
    if is_plainly_current(config, request):
        return _announce(RunSummary(), request.out, show)
    from reportgen.run.workers import second_process

    helped = "pdf" in request.formats and not config.by and usable_cores() > 1
    with second_process() if helped else nullcontext() as helper:
        with collector_paused():
            from reportgen.pipeline import run  # only now, so that both processes load their libraries at once

            gc.freeze()
        summary = run(config, request, helper)
    return _announce(summary, request.out, show)


def watch(path: Path, template: str | None, request: Request, show: bool) -> int:
    from reportgen.pipeline import run
    from reportgen.run.watch import inputs, watch_files

    forced = replace(request, force=True)  # so that the fit is ready before the first save
    paths, study = {path}, None

    def rebuild() -> set[Path]:
        nonlocal paths, study, show
        try:
            config, prepared = _prepared(path, template, forced)
            paths = {path, *inputs(config)}
            summary = run(config, prepared, last=study)
        except (ReportError, MemoryError) as error:
            terminal.report_failure(error)
        else:
            _announce(summary, request.out, show)
            study, show = summary.study, False
        return paths

    terminal.tell(f"Watching {path}. Press Ctrl-C to stop.")
    watch_files(paths, request.out, rebuild)
    return 0


def _prepared(path: Path, template: str | None, request: Request) -> tuple[Config, Request]:
    config = load_config(path)
    config = config.model_copy(update={"template": template or config.template})
    preflight(config, request.since)
    if config.by and request.since and request.since.name == "results.json":
        request = replace(request, since=request.since.parent)  # a run of groups has no such file, only folders
    return config, request


def _announce(summary: RunSummary, out: Path, show: bool) -> int:
    for failure in summary.failures:
        terminal.warn(failure)
    terminal.tell(f"Wrote {out}: {listing(summary.files, 6)}" if summary.files else f"{out} is up to date")
    if show:
        pages = (out / name for name in ("index.html", "report.html", "report.pdf", "."))
        webbrowser.open(next(page for page in pages if page.exists()).resolve().as_uri())
    return 1 if summary.failures else 0
