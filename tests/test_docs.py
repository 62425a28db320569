"""Runs the commands, configs, templates and Python of README.md and docs/, each in a copy of the examples."""

import html
import re
import runpy
import shlex
import shutil
import sys
import webbrowser
from pathlib import Path

import pytest
import yaml

import reportgen
from reportgen.cli import main
from reportgen.config.loader import load_config
from reportgen.run.preflight import preflight
from tests.run.project import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BASE = {"data": "examples/mtcars.csv", "models": [{"formula": "mpg ~ wt"}]}


def blocks(*languages):
    return [
        pytest.param(page, text, id=f"{page.stem}-{number}")
        for page, content in PAGES.items()
        for number, (language, text) in enumerate(FENCED.findall(content), 1)
        if language in languages
    ]


def commands(page):
    """A scheduler's line is run as the reportgen command within it."""
    for language, text in FENCED.findall(PAGES[page]):
        if language in ("", "sh", "cron") or "runs-on:" in text:
            text = text.replace("$m", "2025-06")
            for line in re.findall(r"(?:^ *|\.venv/bin/)((?:reportgen|python|make) [^>\n]*)", text, re.MULTILINE):
                yield shlex.split(line, comments=True)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.db"))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.stem)
def test_commands(page, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    monkeypatch.setattr("reportgen.run.watch.watch_files", lambda _, __, rebuild: rebuild())
    for program, *arguments in commands(page):
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
        elif program == "reportgen":
            assert main(arguments) == 0, arguments
        elif arguments[0].startswith("examples/"):
            monkeypatch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0], run_name="__main__")


@pytest.mark.parametrize(("page", "code"), blocks("python"))
def test_python(page, code):
    exec(compile(code, page, "exec"), {})


@pytest.mark.parametrize(("page", "text"), [block for block in blocks("yaml") if "runs-on:" not in block.values[1]])
def test_a_whole_config_builds_and_a_fragment_is_valid(page, text):
    given = yaml.safe_load(text)
    config = Path("" if page.stem == "tutorial" else page.parent.relative_to(ROOT), "example.yaml")
    config.parent.mkdir(exist_ok=True)
    absent = {key: value for key, value in BASE.items() if key not in given}
    config.write_text(text + (yaml.safe_dump(absent) if absent else ""), encoding="utf-8")
    preflight(load_config(config))
    assert absent or reportgen.build(config).html


def test_the_tutorial_quotes_its_own_report():
    text = PAGES[ROOT / "docs/tutorial.md"]
    Path("own.yaml").write_text(dict(FENCED.findall(text))["yaml"], encoding="utf-8")
    page = html.unescape(re.sub("<[^>]*>", "", reportgen.build("own.yaml").html))
    assert " ".join(re.findall("^> (.*)", text, re.MULTILINE)) in " ".join(page.split())


@pytest.mark.parametrize(("page", "text"), [b for b in blocks("jinja", "latex") if re.search("[{<]%", b.values[1])])
def test_templates(page, text):
    extended = re.search(r'extends "reportgen/(.+?)"', text)
    file = Path("house", extended[1] if extended else "custom.css")
    file.parent.mkdir(parents=True)
    file.write_text(text, encoding="utf-8")
    formats = ["tex" if file.suffix == ".j2" else "html"]
    ours, theirs = (reportgen.build(BASE | {"template": "brief"} | keys) for keys in ({}, {"templates": "house"}))
    assert ours.files(formats) != theirs.files(formats)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", PAGES[page]))
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
