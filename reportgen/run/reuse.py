"""Under --watch, a change of words or looks needs no new fit."""

from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.data.digest import file_digest
from reportgen.study.analysis import Study


def reusable(last: Study, config: Config) -> Study | None:
    """The last study under the new config, if fitting again would certainly give the same."""
    if not config.data.path or config.computed_from() != last.config.computed_from():
        return None
    if config.variables.keys() - {*last.dataset.rows.columns, *last.config.variables}:
        return None  # a column is newly named, and only reading the file tells whether it has one
    return replace(last, config=config) if file_digest(config.data.path) == last.dataset.digest else None
