"""Read a PDF back with Poppler's tools."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from PIL import Image


def poppler(pdf, tool, *options, output=()):
    if not shutil.which(tool) and os.environ.get("CI") != "true":
        pytest.skip(f"{tool} (Poppler) is not installed")
    result = subprocess.run([tool, *options, "-", *output], input=pdf, capture_output=True, check=True)
    assert not result.stderr
    return result.stdout.decode()


def pdf_text(pdf, *options):
    return poppler(pdf, "pdftotext", *options, output=["-"])


def pdf_pages(pdf, dpi):
    with TemporaryDirectory() as folder:
        poppler(pdf, "pdftoppm", "-r", str(dpi), output=[f"{folder}/page"])
        return [Image.open(file).convert("RGB") for file in sorted(Path(folder).iterdir())]
