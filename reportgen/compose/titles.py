"""The title, subtitle and date, with the period, the group and any --set value that they quote."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.config.schema import QUOTATION, Config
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

    def filled(text: str | None) -> str:
        return QUOTATION.sub(lambda found: values.get(found[1].strip(), found[0]), text or "")

    title = filled(config.title) or default
    if config.by and group is not None and "group" not in config.quoted:
        title = names.words.phrase("title.group", title=title, value=names.group_title(group))
    return Titles(title, filled(config.subtitle), filled(config.date))


def unfilled(config: Config, dataset: Dataset) -> Iterator[str]:
    """A warning for each quotation that has no value, and so stays as it was typed."""
    sources = {"period": ("data.time", config.data.time), "group": ("`by`", config.by)}
    for name in dict.fromkeys(config.quoted):
        source, given = sources.get(name, (f"--set {name}=VALUE", None))
        if not (given or name in dataset.parameters):
            yield f"{config.place('title')}: {{{{ {name} }}}} is printed as typed. For a value, it needs {source}."
