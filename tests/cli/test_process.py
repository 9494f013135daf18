"""What only a real process shows: imports, signals, pipes, terminals and a disk that fills."""

import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-m", "gmdh_compile"]


def start(line, **settings):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PROGRAM, *line.split()], **pipes | settings)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def imported_by(line):
    code, _, err = finish(start(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}))
    assert code == 0
    return {row.rpartition("|")[2].strip() for row in err.splitlines()}


def repeat_rows(times):
    header, _, rows = Path("houses.csv").read_text().partition("\n")
    Path("many.csv").write_text(f"{header}\n{rows * times}")


def test_help_imports_nothing_heavy():
    modules = imported_by("build --help")
    assert "typer" in modules
    assert not modules & {"numpy", "msgspec", "jinja2", "duckdb", "pyarrow"}


def test_fit_imports_neither_scikit_learn_nor_pandas(cli):
    modules = imported_by("fit houses.csv --target zone --method classic --max-layers 1 -o new.json")
    assert "numpy" in modules
    assert not modules & {"sklearn", "pandas"}


def test_standard_input_is_a_table_and_is_not_overwritten(cli):
    with open("houses.csv") as data:
        assert finish(start("predict model.json -", stdin=data))[:2] == (0, cli("predict model.json houses.csv").out)
        assert finish(start("predict model.json - -o houses.csv", stdin=data))[0] == 2


def test_appending_predictions_to_their_input_is_refused(cli, files):
    before = files()
    with open("houses.csv", "a") as data:
        assert finish(start("predict model.json houses.csv", stdout=data))[0] == 2
    assert files() == before


def test_a_closed_pipe_does_not_stop_a_fit_from_saving(cli):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("fit houses.csv -t price --method classic --max-layers 1 -o new.json", stdout=writer, stderr=writer)
    os.close(writer)
    assert (process.wait(120), cli("show new.json").code) == (0, 0)


def test_a_closed_pipe_is_quiet(cli):
    repeat_rows(100)
    with start("predict model.json many.csv") as process:
        assert "prediction" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(120)) == ("", 0)


@pytest.mark.parametrize(
    "line", ["export model.json --to python --to c -o .", "predict model.json houses.csv -o model.c"]
)
def test_running_out_of_room_leaves_the_earlier_files(cli, files, line):
    for name in ("model.h", "model.c", "model.py"):
        Path(name).write_text("earlier")
    before = files()
    code, _, err = finish(start(line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))))
    assert (code, err.count("\n")) == (2, 1), err
    assert err.startswith("error: model.") and "File too large" in err
    assert files() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_the_middle_of_writing_leaves_the_earlier_file(cli, files, number):
    repeat_rows(2000)
    Path("scores.csv").write_text("earlier")
    before = files()
    # A shell's background jobs inherit an ignored SIGINT.
    process = start(
        "predict model.json many.csv -o scores.csv", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    while process.poll() is None and not list(Path().glob(".gmdh-compile-partial-*")):
        time.sleep(0.001)
    process.send_signal(number)
    code, _, err = finish(process)
    assert (code, "Traceback" in err) == (128 + number, False)
    assert files() == before


def on_a_terminal(line):
    ours, theirs = pty.openpty()
    process = start(line, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    screen = b""
    # Linux ends a terminal's output with an error.
    with suppress(OSError):
        while part := os.read(ours, 65536):
            screen += part
    os.close(ours)
    assert process.wait(120) == 0
    return screen.decode()


def test_a_terminal_shows_progress_and_obeys_nothing_from_the_table(cli):
    text = Path("houses.csv").read_text()
    Path("odd.csv").write_text(text.replace("zone", "[/b]\x1b]0;zone\x07").replace("west", "\x1b]0;west\x07"))
    fitting = on_a_terminal("fit odd.csv --target [/b]\x1b]0;zone\x07 --method classic --max-layers 1 -o new.json")
    predicting = on_a_terminal("predict new.json odd.csv")
    assert "Reading the table" in fitting or "Measuring" in fitting
    assert r"[/b]\x1b]0;zone" in fitting and r"\x1b]0;west" in predicting
    assert "\x1b]" not in fitting + predicting
