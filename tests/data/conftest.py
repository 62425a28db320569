import csv
import io

import pytest

from tests.data.helpers import read


@pytest.fixture
def load(tmp_path):
    """Read a file with the given content."""

    def load(content, names, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(names, path=path, **options)

    return load


@pytest.fixture
def column(load):
    """Read values as one column of a file that says nothing else about their format."""

    def column(values, kind=None, between=",", settings=None, **keys):
        text = io.StringIO()
        csv.writer(text, delimiter=between).writerows([("id", "x"), *enumerate(values, 100)])
        return load(
            text.getvalue(), "x", kinds={"x": kind} if kind else {}, variables={"x": settings or {}}, **keys
        ).frame["x"]

    return column
