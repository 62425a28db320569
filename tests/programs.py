"""Marks the tests that run another program."""

import os
import shutil

import pytest


def needs(*programs: str) -> pytest.MarkDecorator:
    """Skip where a program is missing. CI installs them all, so there the test runs regardless, and fails."""
    missing = [program for program in programs if not shutil.which(program)]
    optional = os.environ.get("CI") != "true"
    return pytest.mark.skipif(optional and bool(missing), reason=f"not installed: {', '.join(missing)}")
