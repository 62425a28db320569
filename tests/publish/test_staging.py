import errno
import hashlib
import json
import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from reportgen.errors import OutputError
from reportgen.publish import exchange, workspace
from reportgen.publish.manifest import MANIFEST, is_current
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
        write(stage.folder, files)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.fixture(params=["exchanged", "in place"])
def out(request, tmp_path, monkeypatch):
    """The old report among foreign files. As the working directory, it has to be changed in place."""
    out = tmp_path / "out"
    publish(out, OLD, "old")
    write(out, FOREIGN)
    if request.param == "in place":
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
    assert os.listdir(out.parent) == ["out"]
    assert Path.cwd().exists()


def test_an_exception_changes_nothing(out):
    for target in (out, out.parent / "not" / "yet" / "there"):
        with pytest.raises(KeyError), publishing(target, "new") as stage:
            write(stage.folder, NEW)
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


def test_a_large_foreign_tree_is_left_alone(out, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_CARRIED", 2)
    before = (out / "drafts").stat()
    publish(out, NEW)
    assert os.path.samestat(before, (out / "drafts").stat())
    assert contents(out) == NEW | FOREIGN


def test_a_mount_point_holds_its_own_workspace(out, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == out)
    with publishing(out, "new") as stage:
        assert stage.folder.is_relative_to(out)
        write(stage.folder, NEW)
    assert sorted(os.listdir(out)) == [MANIFEST, "drafts", "east", "notes.txt", "report.html", "results.json", "west"]


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/below"])
def test_a_file_is_no_output_folder(out, name):
    with pytest.raises(OutputError, match="choose another --out"):
        publish(out / name, NEW)
    assert contents(out) == OLD | FOREIGN


def test_files_saved_during_the_exchange_are_handed_back(tmp_path, monkeypatch):
    out, swap = tmp_path / "out", exchange._swap
    publish(out, OLD)

    def save_then_swap(first, second):
        write(out, {"late.txt": "mine", "report.html": "edited"})
        swap(first, second)

    monkeypatch.setattr(exchange, "_swap", save_then_swap)
    publish(out, NEW)
    assert contents(out) == NEW | {"late.txt": "mine", "report.html.recovered-1": "edited"}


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
            for owner, name in [(os, "rename"), (os, "replace"), (os, "link"), (os, "mkdir"), (Path, "write_text")]:
                patch.setattr(owner, name, failing(getattr(owner, name)))
            try:
                publish(out, NEW, "new")
                expected, fingerprint = NEW, "new"
            except OutputError as error:
                assert "Free some space" in str(error)
                expected, fingerprint, failures = OLD, "old", failures + 1
        assert contents(out) == expected | FOREIGN
        assert is_current(out, fingerprint)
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
import filelock
from reportgen.publish.staging import publishing

def countdown(event, args):
    global left
    changes = ("os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir", "os.chmod", "ctypes.dlopen")
    if event in changes or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

for line in sys.stdin:
    if not os.fork():
        left = int(line)
        sys.addaudithook(countdown)
        with publishing(Path(sys.argv[1]), "new") as stage:
            for name, text in json.loads(sys.argv[2]).items():
                (stage.folder / name).parent.mkdir(exist_ok=True)
                (stage.folder / name).write_text(text)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
WRITER = """
import sys
from pathlib import Path
from reportgen.publish.staging import publishing

for turn in range(25):
    with publishing(Path(sys.argv[1]), "print") as stage:
        for name in "abc":
            (stage.folder / name).write_text(f"{sys.argv[2]} {turn}")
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


def test_a_kill_at_every_step(out):
    seen = set()
    for _ in kills(out):
        found = contents(out)
        assert FOREIGN.items() <= found.items()
        report = dict(found.items() - FOREIGN.items())
        assert report.items() <= OLD.items() or report.items() <= NEW.items()
        assert report in (OLD, NEW) or Path.cwd() == out
        assert not is_current(out, "old") or report == OLD
        assert not is_current(out, "new") or report == NEW
        seen.update(report.values())
        publish(out, OLD, "old")
        assert contents(out) == OLD | FOREIGN
        assert os.listdir(out.parent) == ["out"]
    assert seen == {"old", "new"}


def test_a_killed_first_run_leaves_no_folder_or_a_whole_report(tmp_path):
    out = tmp_path / "out"
    for _ in kills(out):
        assert not out.exists() or contents(out) == NEW
    assert contents(out) == NEW
    assert os.listdir(tmp_path) == ["out"]


def test_runs_at_once_take_turns_and_a_reader_finds_no_mix(tmp_path):
    out = tmp_path / "reports" / "out"
    writers = [python(WRITER, out, number) for number in range(3)]
    while any(writer.poll() is None for writer in writers):
        try:
            folder = os.open(out, os.O_RDONLY)
        except FileNotFoundError:
            continue
        texts = set()
        for name in "abc":
            try:
                with open(os.open(name, os.O_RDONLY, dir_fd=folder)) as file:
                    texts.add(file.read())
            except FileNotFoundError:  # this folder has been replaced since it was opened
                break
        os.close(folder)
        assert len(texts) <= 1
    assert [(writer.communicate()[0], writer.returncode) for writer in writers] == [("", 0)] * 3
    assert is_current(out, "print")
    assert os.listdir(out.parent) == ["out"]
