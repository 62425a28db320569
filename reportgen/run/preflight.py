"""Mistakes that need no data to find, refused before any are read."""

from collections.abc import Iterator
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.errors import InputError, suggestion
from reportgen.wording.catalogue import built_in


def note_codes() -> list[str]:
    return [key.split(".")[1] for key in built_in("en") if key.startswith("note.") and key.endswith(".title")]


def preflight(config: Config, since: Path | None = None) -> None:
    if since and config.template != "update":
        raise InputError("an earlier run to compare with (--since) is for updates. Set template: update in the config.")
    if mistakes := list(_mistakes(config)):
        raise InputError("\n".join(mistakes))


def _mistakes(config: Config) -> Iterator[str]:
    checks, models = config.checks, [model.name for model in config.models]
    for code in checks.forbid_notes:
        if code not in note_codes():
            hint = suggestion(code, note_codes())
            yield f"{config.place('checks', 'forbid_notes')}: '{code}' is not a note code. {hint}"
    if checks.max_age_days is not None and not config.data.time:
        yield f"{config.place('checks', 'max_age_days')}: rows have no age until data.time names a column of dates."
    for index, check in enumerate(checks.effects):
        place = config.place("checks", "effects", index)
        if check.model and check.model not in models:
            yield f"{place}: no model is named '{check.model}'. {suggestion(check.model, models)}"
        if check.min is None and check.max is None:
            yield f"{place}: this allows any value. Give min, max or both."
        elif check.min is not None and check.max is not None and check.min > check.max:
            yield f"{place}: min is above max. Swap them."
