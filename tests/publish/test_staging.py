import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from reportgen.errors import OutputError
from reportgen.publish import staging, workspace
from reportgen.publish.manifest import MANIFEST, WORKSPACE, is_current, read_manifest
from reportgen.publish.staging import publishing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and signals")

OLD = {"report.html": "old", "results.json": "old", "east/report.html": "old", "gone/report.html": "old"}
NEW = {"report.html": "new", "results.json": "new", "east/report.html": "new", "west/report.html": "new"}
FOREIGN = {"notes.txt": "mine", "east/notes.txt": "mine", "drafts/a/b.txt": "mine"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def publish(out, files, fingerprint="print"):
    with publishing(out, fingerprint) as stage:
        stage.add({name: text.encode() for name, text in files.items()})


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and not {MANIFEST, WORKSPACE} & set(path.parts))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.fixture(params=["elsewhere", "working directory"])
def out(request, tmp_path, monkeypatch):
    """The old report among foreign files."""
    out = tmp_path / "out"
    publish(out, OLD, "old")
    write(out, FOREIGN)
    if request.param == "working directory":
        monkeypatch.chdir(out)
    return out


def test_stale_files_go_and_foreign_files_stay_the_same_files(out):
    (out / "empty").mkdir(mode=0o700)
    (out / "link").symlink_to("nowhere")
    out.chmod(0o750)
    before = (out / "notes.txt").stat()
    publish(out, NEW, "new")
    assert contents(out) == NEW | FOREIGN
    assert os.path.samestat(before, (out / "notes.txt").stat())
    assert (out / "notes.txt").stat().st_nlink == 1
    assert os.readlink(out / "link") == "nowhere"
    assert [path.stat().st_mode & 0o777 for path in (out, out / "empty")] == [0o750, 0o700]
    assert not (out / "gone").exists()
    assert os.listdir(out.parent) == ["out"] and not (out / WORKSPACE).exists()
    assert Path.cwd().exists()


def test_an_exception_changes_nothing(out):
    for target in (out, out.parent / "not" / "yet" / "there"):
        with pytest.raises(KeyError), publishing(target, "new") as stage:
            stage.add({"report.html": b"new"})
            raise KeyError
    assert contents(out) == OLD | FOREIGN
    assert os.listdir(out.parent) == ["out"]


def test_current_means_the_same_fingerprint_and_untouched_files(out):
    assert is_current(out, "old")
    assert not is_current(out, "new")
    assert not is_current(out / "absent", "old")
    write(out, {"east/report.html": "odd"})
    assert not is_current(out, "old")
    (out / "east/report.html").unlink()
    assert not is_current(out, "old")
    publish(out, NEW, "")
    assert not is_current(out, "")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.html", "report.html has been changed"),
        ("west/report.html", "report.html was not written by reportgen"),
        ("west", "west was not written by reportgen"),
        ("west/report.html/inner", "report.html was not written by reportgen"),
    ],
)
def test_a_file_in_the_way_is_named_and_kept(out, name, cause):
    write(out, {name: "mine"})
    with pytest.raises(OutputError, match=f"{cause}.*Move or delete it"):
        publish(out, NEW)
    assert contents(out) == OLD | FOREIGN | {name: "mine"}


def test_a_stale_file_that_was_edited_is_left(out):
    write(out, {"gone/report.html": "mine"})
    publish(out, NEW)
    publish(out, NEW)
    assert contents(out) == NEW | FOREIGN | {"gone/report.html": "mine"}


def test_nothing_is_written_through_a_linked_subfolder(out, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (out / "west").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OutputError, match="west was not written"):
        publish(out, NEW)
    assert not os.listdir(tmp_path / "elsewhere")


def test_a_manifest_cannot_claim_files_outside_its_folder(out, tmp_path):
    write(tmp_path, {"other/kept": "mine"})
    (out / "link").symlink_to(tmp_path / "other")
    manifest = json.loads((out / MANIFEST).read_text())
    for name in ("../other/kept", str(tmp_path / "other/kept"), "link/kept", "", ".", "a\0b", "x" * 5000):
        manifest["files"][name] = hashlib.sha256(b"mine").hexdigest()
    (out / MANIFEST).write_text(json.dumps(manifest))
    assert not is_current(out, "old")
    publish(out, NEW)
    assert contents(tmp_path / "other") == {"kept": "mine"}


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, '{"fingerprint": "old", "files": 1}'], ids=len)
def test_a_broken_manifest_claims_nothing(out, text):
    (out / MANIFEST).write_text(text)
    assert not is_current(out, "old")
    with pytest.raises(OutputError, match="not written by reportgen"):
        publish(out, NEW)


def test_a_link_to_the_folder_stays_a_link(out, tmp_path):
    (tmp_path / "latest").symlink_to(out)
    publish(tmp_path / "latest", NEW)
    assert (tmp_path / "latest").is_symlink()
    assert is_current(tmp_path / "latest", "print")
    assert contents(out) == NEW | FOREIGN


def test_nothing_beside_the_folder_is_needed(out):
    """It may be a mount point, or its parent may be closed to us."""
    with publishing(out) as stage:
        stage.add({"report.html": b"new"})
        assert os.listdir(out.parent) == ["out"]


def test_a_folder_of_the_first_release_is_recognised(tmp_path):
    write(tmp_path, OLD)
    files = dict.fromkeys(OLD, hashlib.sha256(b"old").hexdigest())
    write(tmp_path, {MANIFEST: json.dumps({"files": files, "fingerprint": "old", "replacing": {}})})
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_a_name_that_differs_from_ours_by_case_is_not_overwritten(out):
    if (out / "REPORT.html").exists():
        return  # this disk can't hold both
    write(out, {"REPORT.html": "mine"})
    with pytest.raises(OutputError, match=r"REPORT\.html"):
        publish(out, {"REPORT.html": "new"})
    assert contents(out) == OLD | FOREIGN | {"REPORT.html": "mine"}


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/below"])
def test_a_file_is_no_output_folder(out, name):
    with pytest.raises(OutputError, match="choose another --out"):
        publish(out / name, NEW)
    assert contents(out) == OLD | FOREIGN


def test_a_file_saved_among_the_renames_is_kept(out, monkeypatch):
    move = staging._move

    def save_then_move(name, source, target):
        if (name, target) == ("west/report.html", out):
            write(out, {name: "mine"})
        move(name, source, target)

    monkeypatch.setattr(staging, "_move", save_then_move)
    with pytest.raises(OutputError, match=r"west/report\.html"):
        publish(out, NEW)
    assert contents(out) == OLD | FOREIGN | {"west/report.html": "mine"}


def test_a_full_disk_at_any_step_leaves_one_whole_report(out, monkeypatch):
    def failing(function):
        def call(*args, **options):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*args, **options)

        return call

    failures = 0
    for step in count():
        calls = count()
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "mkdir", "write_text", "write_bytes"):
                patch.setattr(Path, name, failing(getattr(Path, name)))
            try:
                publish(out, NEW, "new")
                expected, fingerprint = NEW, "new"
            except OutputError as error:
                assert "Free some space" in str(error)
                expected, fingerprint, failures = OLD, "old", failures + 1
        assert contents(out) == expected | FOREIGN
        assert read_manifest(out).fingerprint == fingerprint
        if next(calls) <= step:
            break
        publish(out, OLD, "old")
    assert failures > 8


def test_waiting_for_another_run_has_an_end(tmp_path, monkeypatch):
    with publishing(tmp_path / "out", ""):
        monkeypatch.setattr(workspace, "MAX_WAIT_MINUTES", 0.002)
        with pytest.raises(OutputError, match="another run"):
            publish(tmp_path / "out", NEW)


# For each number that it reads, this forks a run that is killed just before that many changes to the disk.
KILLER = """
import json, os, signal, sys
from pathlib import Path
from reportgen.publish.staging import publishing

def countdown(event, args):
    global left
    changes = ("os.rename", "os.mkdir", "os.remove", "os.rmdir")
    if event in changes or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

for line in sys.stdin:
    if not os.fork():
        left = int(line)
        sys.addaudithook(countdown)
        with publishing(Path(sys.argv[1]), "new") as stage:
            stage.add({name: text.encode() for name, text in json.loads(sys.argv[2]).items()})
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
WRITER = """
import sys
from pathlib import Path
from reportgen.publish.staging import publishing

for turn in range(25):
    with publishing(Path(sys.argv[1]), "print") as stage:
        stage.add(dict.fromkeys("abc", f"{sys.argv[2]} {turn}".encode()))
"""


def python(script, *args):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", script, *map(str, args)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment)


def kills(out):
    """Yields after each killed run, one step later each time, until a run gets through."""
    with python(KILLER, out, json.dumps(NEW)) as killer:
        for step in count():
            print(step, file=killer.stdin, flush=True)
            if not (status := int(killer.stdout.readline())):
                return
            assert status == -signal.SIGKILL
            yield


def failed_run(out):
    with pytest.raises(KeyError), publishing(out):
        raise KeyError


def report_in(out):
    """Never a mix of the two reports, nor at the cost of anyone's file."""
    found = contents(out)
    assert FOREIGN.items() <= found.items()
    report = dict(found.items() - FOREIGN.items())
    assert report.items() <= OLD.items() or report.items() <= NEW.items()
    assert not is_current(out, "old") or report == OLD
    assert not is_current(out, "new") or report == NEW
    return report


def test_a_kill_at_every_step(out):
    seen = []
    for _ in kills(out):
        left = report_in(out)
        failed_run(out)  # even this makes the report whole
        seen.append((left, report_in(out)))
        assert is_current(out, "old") or is_current(out, "new")
        publish(out, OLD, "old")
        assert set(os.listdir(out)) == {MANIFEST, *(Path(name).parts[0] for name in OLD | FOREIGN)}
    assert seen[0] == (OLD, OLD) and seen[-1] == (NEW, NEW)
    assert all(restored == OLD for left, restored in seen if left != NEW)


def test_a_kill_at_every_step_of_the_repair(out):
    def stop_before_the_manifest():
        with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(staging, "_tidy_up", lambda *_: None)
            patch.setattr(Path, "replace", lambda *_: 1 / 0)
            publish(out, NEW, "new")

    stop_before_the_manifest()
    for _ in kills(out):
        report_in(out)
        failed_run(out)
        assert report_in(out) in (OLD, NEW)
        publish(out, OLD, "old")
        stop_before_the_manifest()


def test_a_killed_first_run_is_undone_or_whole(tmp_path):
    out = tmp_path / "out"
    for _ in kills(out):
        failed_run(out)
        assert contents(out) in ({}, NEW)
        shutil.rmtree(out, ignore_errors=True)
    assert contents(out) == NEW


def test_runs_at_once_take_turns(tmp_path):
    out = tmp_path / "reports" / "out"
    writers = [python(WRITER, out, number) for number in range(3)]
    assert [(writer.communicate()[0], writer.returncode) for writer in writers] == [("", 0)] * 3
    assert is_current(out, "print") and len(set(contents(out).values())) == 1
    assert sorted(os.listdir(out)) == [MANIFEST, "a", "b", "c"]
