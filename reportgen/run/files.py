"""A report as the files of the formats asked for."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress

from reportgen.compose.result_fields import Json
from reportgen.document.blocks import Document
from reportgen.document.slides import Deck
from reportgen.errors import OutputError
from reportgen.render.formats import Writer
from reportgen.run.workers import draw_with_twin


def make_files(
    document: Document,
    results: Callable[[], Json],
    formats: Iterable[str],
    helper: Executor | None = None,
    deck: Callable[[], Deck] | None = None,
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and why any format could not be written.

    A `helper` sets the PDF while this process gathers the results and writes the other formats.
    """
    formats, files, failures = set(formats), {}, []
    writer, pdf = Writer(document, deck() if deck and "pptx" in formats else None), None
    if helper and "pdf" in formats:
        with suppress(BrokenExecutor):  # this process then sets the PDF
            pdf = _start_pdf(writer, helper)
    if "json" in formats:
        files["results.json"] = json.dumps(results(), indent=1, ensure_ascii=False, allow_nan=False).encode()
    elif pdf:
        results()  # the command reads its warnings from them, and now has time to spare
    for format in sorted(formats - {"json"}, key=lambda name: (name == "pdf", name)):
        try:
            files |= pdf.result() if pdf and format == "pdf" else writer.write(format)
        except OutputError as error:
            failures.append(str(error))
        except BrokenExecutor:
            failures.append("the process that sets the PDF died, most likely for lack of memory. Free some.")
    if failures and not files:
        raise OutputError(failures[0])
    return files, list(dict.fromkeys(failures))


def _start_pdf(writer: Writer, helper: Executor) -> Future[dict[str, bytes]]:
    # Jobs are pickled later, in another thread, so each gets a writer that this one will not change.
    svgs = helper.submit(draw_with_twin, Writer(writer.document)).result()
    writer.pictures["svg"] |= svgs
    return helper.submit(Writer(writer.document, svg=svgs).write, "pdf")
