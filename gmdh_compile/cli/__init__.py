"""The command line. `--help` must be quick, so each command imports its work only when it is run."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

import typer

from gmdh_compile.cli.commands import app
from gmdh_compile.cli.console import say
from gmdh_compile.errors import InputError

BAD_INPUT, OUR_FAULT = 2, 3
# Shells report a death by signal as this plus the signal's number.
SIGNALLED = 128


def main() -> NoReturn:
    # We run our own threads. This also covers a BLAS library that is first loaded in the middle of a fit.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _leave_tidily)
    # Imports make a million lasting objects, which the collector would walk again and again, and once more at exit.
    gc.set_threshold(100_000)
    code = run(sys.argv[1:])
    gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # `run` has dealt with it. Otherwise Python would try again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    command = typer.main.get_command(app)
    try:
        with command.make_context("gmdh-compile", list(arguments) or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename or 'the output'}: {error.strerror or error}")
    except MemoryError:
        return _refuse("out of memory; use fewer columns, or fewer --jobs")
    except KeyboardInterrupt:
        say("Interrupted.")
        return SIGNALLED + signal.SIGINT
    except Exception:
        # Not Python's own status for this, 1, which here means that verification failed.
        for line in traceback.format_exc().splitlines():
            say(line)
        return OUR_FAULT
    return 0


def _refuse(message: str) -> int:
    say(f"error: {message}")
    return BAD_INPUT


def _leave_tidily(number: int, frame: FrameType | None) -> None:
    """An exception, unlike the default action, lets unfinished files be removed."""
    raise SystemExit(SIGNALLED + number)
