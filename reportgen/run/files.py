"""A report as the files of the formats asked for."""

import json
import pickle
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Executor

from reportgen.compose.results import Json
from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.render.formats import Writer
from reportgen.run.workers import draw_svgs, write_pdf


def make_files(
    document: Document, results: Json, formats: Iterable[str], helper: Executor | None = None
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and why any format could not be written.

    A `helper` draws the charts at full width and sets the PDF, while this process does all the rest.
    """
    formats, files, failures = set(formats), {}, []
    pickled = pickle.dumps(document) if helper else b""
    svgs = helper.submit(draw_svgs, pickled) if helper and "html" in formats else None
    pdf = helper.submit(write_pdf, pickled) if helper and "pdf" in formats else None
    if "json" in formats:
        files["results.json"] = json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False).encode()
    writer = Writer(document)
    for format in sorted(formats - {"json"}, key=lambda name: (name == "pdf", name)):
        try:
            if svgs and format == "html":
                writer.draw("phone_svg")
                if not svgs.exception():
                    writer.pictures["svg"] = svgs.result()
            files |= pdf.result() if pdf and format == "pdf" else writer.write(format)
        except OutputError as error:
            failures.append(str(error))
        except BrokenExecutor:
            failures.append("the process that sets the PDF died, most likely for lack of memory. Free some.")
    if failures and not files:
        raise OutputError(failures[0])
    return files, list(dict.fromkeys(failures))
