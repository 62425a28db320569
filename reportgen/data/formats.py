"""Which reader opens a source. Each format's library is imported only when it is needed."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from reportgen.config.source import DataConfig
from reportgen.data.digest import opening
from reportgen.data.raw import Reader
from reportgen.data.stored import Parquet, from_frame
from reportgen.data.table import Wanted
from reportgen.errors import InputError, listing

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = (".json", ".jsonl", ".xml", ".html", ".pdf", ".rds", ".rda", ".rdata", ".sas7bdat", ".feather", ".zip")


def open_reader(spec: DataConfig, wanted: Wanted, frame: pd.DataFrame | None, parameters: Mapping[str, str]) -> Reader:
    if frame is not None:
        return from_frame(frame)
    if spec.url is not None:
        from reportgen.data.database import run_query

        # Batches need every kind. A cursor that streams would cost other queries PostgreSQL's parallel plans.
        return run_query(spec, parameters, streams=bool(wanted.kinds) and wanted.columns.keys() <= wanted.kinds.keys())
    if spec.path is None:
        raise InputError("The config names no data. Under `data`, give a `path`, or a `url` and a `query`.")
    if parameters:
        raise InputError(f"--set gives {listing(parameters)}, but only a database `query` takes parameters. Remove it.")
    with opening(spec.path):
        return _file_reader(spec.path, spec, wanted)


def _file_reader(path: Path, spec: DataConfig, wanted: Wanted) -> Reader:
    """First bytes say more than a name does: many an `.xls` export is tab-separated text."""
    with path.open("rb") as file:
        start = file.read(16)
    suffix = path.suffix.lower()
    if start.startswith(b"SQLite format 3"):
        raise InputError(
            f"{path.name} is a SQLite database. Under `data`, give `url: sqlite:///{path.name}` and a `query`."
        )
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path.name}: {suffix} files can't be read. Save it as CSV, Excel, Parquet, Stata or SPSS.")
    if start.startswith(_WORKBOOK_STARTS):
        from reportgen.data.workbook import Workbook

        return Workbook(path, spec, wanted)
    if suffix == ".parquet" or start.startswith(b"PAR1\x15"):
        return Parquet(path)
    if suffix in (".dta", ".sav", ".zsav"):
        from reportgen.data.labelled import Labelled

        return Labelled(path, spec.encoding, wanted)
    from reportgen.data.delimited import Delimited

    return Delimited(path, spec, wanted)
