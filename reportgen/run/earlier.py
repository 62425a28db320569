"""The results of an earlier run, checked for all that an update reads."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from reportgen.compose.result_fields import Json
from reportgen.errors import InputError


class _Numbers(BaseModel):
    estimate: float | None
    conf_low: float | None
    conf_high: float | None
    std_error: float | None = None
    p_value: float | None = None


class _Effect(_Numbers, extra="allow"):
    kind: str
    at: dict[str, object]


class _Note(BaseModel):
    code: str
    variable: str | None


class _Latest(BaseModel):
    period: str


class _Model(BaseModel):
    name: str
    n: int
    specification: dict[str, object]
    outcome: dict[str, object]
    effects: list[_Effect]
    notes: list[_Note]
    did: _Numbers | None = None
    latest: _Latest | None = None


class _Provenance(BaseModel):
    data_sha256: str


class _Results(BaseModel):
    format_version: Literal[1]
    provenance: _Provenance
    group: str | None = None
    period: tuple[date, date] | None = None
    models: list[_Model]


def read_earlier(path: Path | None) -> Json | None:
    if path is None:
        return None
    try:
        return _Results.model_validate_json(path.read_bytes()).model_dump(mode="json")
    except OSError as error:
        raise InputError(
            f"--since: {path} can't be read ({error.strerror}). Give an earlier run, or the folder of runs."
        ) from None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(
            f"--since: {path} is not a results.json that this version can read ({place}: {problem['msg']}). "
            "Give the file that an earlier run wrote, or upgrade reportgen."
        ) from None
