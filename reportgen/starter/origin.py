"""Where the rows come from: as typed, for reading now, and as the config will say it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.loader import load_config
from reportgen.config.source import DataConfig
from reportgen.data.reading import open_source
from reportgen.data.table import DataTable, Wanted
from reportgen.starter.names import ID, UNIT, says
from reportgen.starter.roles import MOST_LEVELS
from reportgen.study.loading import load
from reportgen.syntax.tree import Name

_PLACE = "place_in_the_source"
_PASSWORD = re.compile(r"(?P<before>^[^/]*://[^:/]*:)(?P<secret>[^@]+)(?=@)")
_SECRET_OPTION = re.compile(
    r"(?i)(?P<before>[?&;](?P<key>[\w.-]*(?:pass|pwd|secret|token|key|credential|connect(?==))[\w.-]*)=)(?P<secret>[^&]+)"
)
_DATABASE_FILE = re.compile(r"(?P<scheme>(?:sqlite|duckdb)[\w+]*:///)(?P<file>(?![/~]|\w*:)[^?$]+)(?P<options>\?.*)?")


@dataclass(frozen=True)
class Origin:
    name: str  # for the title
    config: Path
    spec: DataConfig
    keys: Mapping[str, object]  # of the config's `data`
    parameters: Mapping[str, str] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()  # environment variables that stand for what was typed

    def read(self, outcome: str | None) -> tuple[DataTable, list[str]]:
        """Every column that can be read, and the names of all, in the source's order."""
        spelled = {outcome.casefold(): outcome} if outcome else {}
        wanted = Wanted({outcome: "--outcome"} if outcome else {})
        source = open_source(self.spec, wanted, parameters=self.parameters)
        # No formula can name a column that holds a backtick.
        names = [spelled.get(name.casefold(), name) for name in source.names if "`" not in name]
        names = list(dict.fromkeys([*names, *wanted.columns]))
        table = source.read(extra=names)
        frame = table.frame
        if ids := [name for name in names if name not in frame and says(f"{ID}|{UNIT}", name)]:
            frame = frame.join(self._mixed_ids(ids))
        frame = frame[[name for name in names if name in frame]]
        return replace(table, frame=self._filtered(frame) if self.spec.filter else frame), names

    def _mixed_ids(self, ids: list[str]) -> pd.DataFrame:
        """Ids such as 207 and 207a are neither numbers nor words, but a build can cluster by them."""
        wanted = Wanted({}, tuple(ids), dict.fromkeys(ids, "identifier"))
        frame = open_source(self.spec, wanted, parameters=self.parameters).read().frame
        return frame.loc[:, frame.nunique() > MOST_LEVELS]  # any fewer might be taken for a predictor

    def _filtered(self, frame: pd.DataFrame) -> pd.DataFrame:
        data: dict[str, object] = {"missing": [], "derive": self.spec.derive, "filter": self.spec.filter}
        config = load_config({"data": data, "models": [{"formula": f"{_PLACE} ~ 1"}]})
        kept = load(config, frame.assign(**{_PLACE: np.arange(len(frame))})).rows.numbers(Name(_PLACE))
        return frame.iloc[kept.astype(int)]


def from_file(data: Path, reading: Mapping[str, object], config: Path | None) -> Origin:
    spec = _checked({"path": data, **reading})
    config = config or Path(data.name.removesuffix(".gz") or "report").with_suffix(".yaml")
    relative = _beside(config, data)
    path = data if data.is_absolute() and ".." in relative.parts else relative
    return Origin(data.name.split(".")[0], config, spec, {"path": path.as_posix(), **reading})


def from_query(
    url: str, query: str, parameters: Mapping[str, str], reading: Mapping[str, object], config: Path | None
) -> Origin:
    url, query = url.strip(), query.strip()
    typed = {"url": url, "query": query, **reading}
    spec = _checked(typed)
    table = re.search(r'(?i)\bfrom\s+(?:"?\w+"?\.)*"?(\w+)\b(?!\s*\))', query)
    name = table[1] if table else "query"
    config = config or Path(f"{name}.yaml")
    if found := _DATABASE_FILE.fullmatch(url):
        url = f"{found['scheme']}{_beside(config, Path(found['file'])).as_posix()}{found['options'] or ''}"
    else:  # a path that comes from the environment can't be rewritten, so it is read as the build will read it
        spec = DataConfig.model_validate(typed, context={"folder": config.parent.resolve()})
    url, secrets = without_secrets(url)
    return Origin(name, config, spec, typed | {"url": url}, parameters, secrets)


def without_secrets(url: str) -> tuple[str, tuple[str, ...]]:
    """The URL with a reference to the environment for each password or token, and those references' names."""
    names = []

    def referred(found: re.Match[str]) -> str:
        if re.fullmatch(r"\$\{\w+\}", found["secret"]):
            return found[0]
        names.append("DB_" + re.sub(r"\W", "_", found.groupdict().get("key", "password")).upper())
        return f"{found['before']}${{{names[-1]}}}"

    return _SECRET_OPTION.sub(referred, _PASSWORD.sub(referred, url)), tuple(dict.fromkeys(names))


def _checked(data: Mapping[str, object]) -> DataConfig:
    return load_config({"data": data, "models": [{"formula": "y ~ 1"}]}).data


def _beside(config: Path, file: Path) -> Path:
    # Resolved, because ".." leads elsewhere from a folder that is reached through a link.
    return Path(os.path.relpath(file.parent.resolve() / file.name, config.parent.resolve()))
