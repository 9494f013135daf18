"""Private PostgreSQL and MariaDB servers. Each lives in a temporary folder, and listens only on a socket there."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from tests.support.engines import absent, need_module

START_SECONDS = 60


def program(name):
    """Debian keeps the servers off an ordinary user's path."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", ""), "/usr/sbin", *map(str, postgres)]
    return shutil.which(name, path=os.pathsep.join(folders)) or absent(name)


@contextmanager
def _home():
    """A folder with a path short enough for a socket, and how to run a program there. Servers refuse to run as root."""
    with TemporaryDirectory(prefix="gmdh-") as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        yield Path(folder), {"cwd": folder, "user": user}


@contextmanager
def _running(command, home, owner, ready, stop):
    with (home / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log, **owner) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while ready not in (printed := (home / "log").read_text()):
                assert server.poll() is None and time.monotonic() < deadline, printed
                time.sleep(0.05)
            yield
        finally:
            server.send_signal(stop)


@contextmanager
def postgres():
    """The URL of its superuser, who needs no password. Other users do."""
    need_module("psycopg")
    with _home() as (home, owner):
        setup = [program("initdb"), "data", "--username=admin", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **owner)
        (home / "data/pg_hba.conf").write_text("local all admin trust\nlocal all all scram-sha-256\n")
        command = [program("postgres"), "-D", "data", "-k", home, "-c", "listen_addresses=", "-c", "fsync=off"]
        with _running(command, home, owner, "ready to accept connections", signal.SIGQUIT):
            yield f"postgresql://admin@/postgres?host={quote(str(home))}"


@contextmanager
def mariadb():
    """The URL of its root, who needs no password."""
    need_module("pymysql")
    with _home() as (home, owner):
        common = ["--no-defaults", f"--datadir={home}/data", f"--tmpdir={home}", "--innodb-log-file-size=8M"]
        setup = [program("mariadb-install-db"), *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(setup, check=True, capture_output=True, **owner)
        (home / "data/main").mkdir()
        (home / "data/main").chmod(0o777)
        command = [program("mariadbd"), *common, f"--socket={home}/socket", "--skip-networking"]
        command += ["--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0", "--max-statement-time=60"]
        with _running(command, home, owner, "ready for connections", signal.SIGKILL):
            yield f"mariadb://root@/main?unix_socket={quote(str(home / 'socket'))}"


def started(dialect):
    """A context that gives the URL of a server for the dialect, or None if it needs none."""
    return {"postgres": postgres, "mariadb": mariadb}.get(dialect, nullcontext)()
