"""The title, subtitle and date, with the period, the group and any --set value that they quote."""

import re
from typing import NamedTuple

from reportgen.config.schema import QUOTATION
from reportgen.errors import InputError, suggestion
from reportgen.study.dataset import Dataset
from reportgen.wording.names import Names


class Titles(NamedTuple):
    title: str
    subtitle: str
    date: str


def titles(names: Names, dataset: Dataset, default: str, group: str | None) -> Titles:
    """With `by` and no group, they are those of the index."""
    config, values = names.config, dict(dataset.parameters)
    if "period" in config.quoted and len(periods := dataset.periods):
        values.setdefault("period", names.period(periods[-1]))
    if config.by:
        values.setdefault(
            "group",
            names.words.phrase("groups.all", groups=names.many(config.by))
            if group is None
            else names.group_title(group),
        )

    def filled(key: str, text: str | None) -> str:
        def value(found: re.Match[str]) -> str:
            if (name := found[1].strip()) not in values:
                fix = {"period": "It needs data.time.", "group": "It needs `by`."}.get(
                    name
                ) or f"Give it with --set {name}=VALUE. {suggestion(name, values)}"
                raise InputError(f"{config.place(key)}: {found[0]} has no value. {fix}".strip())
            return values[name]

        return QUOTATION.sub(value, text or "")

    title = filled("title", config.title) or default
    if config.by and group is not None and "group" not in config.quoted:
        title = names.words.phrase("title.group", title=title, value=names.group_title(group))
    return Titles(title, filled("subtitle", config.subtitle), filled("date", config.date))
