"""Creating, starting and stopping the embedded PostgreSQL. Callers hold the control lock: see `sharing`."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil
import psycopg

from forjbot_core.errors import SetupError
from forjbot_core.postgres import layout

_START_SECONDS = 300  # recovery after a crash replays the whole write-ahead log
_STOP_SECONDS = 60
_LARGEST_LOG = 10_000_000
_SETTINGS = {
    "listen_addresses": "",
    "fsync": "on",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "maintenance_work_mem": "256MB",
    "work_mem": "16MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    # Failed statements and their details quote people's messages.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def postmaster() -> psutil.Process | None:
    """The running server. Its pid file may be left from a crash, and the pid may be someone else's by now."""
    try:
        pid, _, started = (layout.data_folder() / "postmaster.pid").read_text().splitlines()[:3]
        process = psutil.Process(int(pid))
        if process.status() == psutil.STATUS_ZOMBIE or process.name() != "postgres":
            return None
        ours = f"cluster_name={_cluster_name()}" in process.cmdline()
    except psutil.AccessDenied:
        ours = abs(process.create_time() - int(started)) < 5
    except (OSError, ValueError, psutil.Error):
        return None
    return process if ours else None


def start() -> None:
    """Return once the server accepts connections, creating and starting it as needed."""
    if not layout.data_folder().exists():
        _create_cluster()
    deadline = time.monotonic() + _START_SECONDS
    failed_launches = 0
    launched: subprocess.Popen[bytes] | None = None
    while time.monotonic() < deadline:
        if launched and launched.poll() is not None:
            # Backends of a killed server hold its shared memory for a moment, so a launch is tried again.
            launched, failed_launches = None, failed_launches + 1
            if failed_launches == 20:
                break
            time.sleep(0.5)
        if launched is None and postmaster() is None:
            launched = _launch()
        if _database_is_ready():
            return
        time.sleep(0.05)
    last_lines = "\n".join(layout.log_file().read_text(errors="replace").splitlines()[-4:])
    raise SetupError(f"The embedded PostgreSQL did not start. From {layout.log_file()}:\n{last_lines}")


def stop() -> None:
    if process := postmaster():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGINT)  # PostgreSQL's "fast" shutdown
            deadline = time.monotonic() + _STOP_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.02)
    with contextlib.suppress(OSError):
        layout.socket_folder().rmdir()


def _cluster_name() -> str:
    return f"forjbot-{layout.data_folder().stat().st_ino}"


def _as_server(folder: Path) -> dict[str, Any]:
    # PGPORT and its kin in the user's environment are meant for some other server.
    options: dict[str, Any] = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C"}, "stdin": subprocess.DEVNULL}
    if account := layout.server_account():
        options |= {"user": account.uid, "group": account.gid, "extra_groups": []}
    return options


def _create_cluster() -> None:
    # Built aside and renamed, so that an interrupted first start leaves no half of a cluster.
    staging = layout.data_folder().with_suffix(".new")
    shutil.rmtree(staging, ignore_errors=True)
    layout.make_server_folder(staging)
    # Text search splits words by the C library's locale, and plain "C" knows no Cyrillic or accents.
    ctype = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    command = [str(layout.program("initdb")), "-D", layout.name_from_inside(staging), "-U", layout.ROLE]
    command += ["--auth-local=trust", "--auth-host=reject", "-E", "UTF8", "--locale=C", f"--lc-ctype={ctype}"]
    command += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    result = subprocess.run(command, capture_output=True, text=True, **_as_server(staging))
    if result.returncode:
        raise SetupError(f"Could not create the database in {layout.data_folder()}: {result.stderr.strip()}")
    staging.rename(layout.data_folder())


def _launch() -> subprocess.Popen[bytes]:
    data, sockets, log = layout.data_folder(), layout.socket_folder(), layout.log_file()
    layout.make_server_folder(sockets)
    # PostgreSQL would take a zombie or a reused pid in these files for a live server.
    for stale in (data / "postmaster.pid", *sockets.glob(".s.PGSQL.*")):
        stale.unlink(missing_ok=True)
    if log.exists() and log.stat().st_size > _LARGEST_LOG:
        log.replace(log.with_suffix(".old"))
    log.touch(mode=0o600)
    settings = {**_SETTINGS, "unix_socket_directories": str(sockets), "cluster_name": _cluster_name()}
    command = [str(layout.program("postgres")), "-D", layout.name_from_inside(data)]
    for name, value in settings.items():
        command += ["-c", f"{name}={value}"]
    with log.open("ab") as output:
        # Its own session: it outlives this process while others use it, and Ctrl-C does not reach it.
        return subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **_as_server(data))


def _database_is_ready() -> bool:
    try:
        with psycopg.connect(
            host=str(layout.socket_folder()), port=5432, user=layout.ROLE, dbname="postgres", autocommit=True
        ) as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [layout.DATABASE]).fetchone():
                connection.execute(f"CREATE DATABASE {layout.DATABASE}")
    except psycopg.OperationalError:
        return False
    return True
