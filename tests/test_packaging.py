import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.run.project import ROOT


def test_a_built_wheel_runs_outside_the_checkout(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    for folder in ("reportgen", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    install = ["uv", "pip", "install", "--python", sys.executable, "--no-deps", "--no-index", "--target", target]
    subprocess.run([sys.executable, "-m", *install, *source.glob("dist/*.whl")], check=True)

    def listed(folder):
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    # The editable install would supply a package that the wheel lacks, so the files are compared too.
    expected = listed(source / "reportgen") | {f"templates/{name}" for name in listed(source / "templates")}
    assert listed(target / "reportgen") == expected
    [record] = target.glob("reportgen-*.dist-info")
    assert "License-Expression: MIT" in (record / "METADATA").read_text(encoding="utf-8")
    assert (record / "licenses" / "LICENSE").is_file()
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}, "check": True}
    where = "import reportgen.templates as module; print(module.__file__)"
    assert bytes(target) in subprocess.run([sys.executable, "-c", where], capture_output=True, **outside).stdout
    subprocess.run([target / "bin" / "reportgen", "build", ROOT / "configs" / "cars.yaml"], **outside)
    assert (tmp_path / "reports" / "cars" / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_dependencies_are_the_libraries_that_are_imported():
    def normal(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    nodes = [node for path in (ROOT / "reportgen").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    libraries = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"reportgen"}
    providers = packages_distributions()
    imported = {normal(providers.get(library, [library])[0]) for library in libraries}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(normal, project["dependencies"] + project["optional-dependencies"]["dask"]))
    assert imported == {name for name in declared if not name.startswith(("font-", "fontpkg-"))}  # fonts are files
