"""A report as the files of the formats asked for."""

import json
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Executor

from reportgen.compose.results import Json
from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.render.formats import write


def make_files(
    document: Document, results: Json, formats: Iterable[str], helper: Executor | None = None
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and why any format could not be written. A `helper` sets the PDF meanwhile."""
    formats, files, failures = list(formats), {}, []
    pdf = helper.submit(write, document, "pdf") if helper and "pdf" in formats else None
    if "json" in formats:
        files["results.json"] = json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False).encode()
    for format in sorted(set(formats) - {"json"}, key=lambda name: (name == "pdf", name)):
        try:
            files |= pdf.result() if pdf and format == "pdf" else write(document, format)
        except OutputError as error:
            failures.append(str(error))
        except BrokenExecutor:
            failures.append("the process that sets the PDF died, most likely for lack of memory. Free some.")
    if failures and not files:
        raise OutputError(failures[0])
    return files, failures
