"""One archive that holds the database, the uploads and the secret key, as they were at one moment."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import psycopg
from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import FileField
from django.utils import timezone

from forjbot_core.errors import InputError, SetupError
from forjbot_core.home import home, private_folder
from forjbot_core.postgres import layout
from forjbot_core.secret_key import secret_key_file

FORMAT = 1
_SNAPSHOT_ATTEMPTS = 3
_OWN_PROJECTS = "projects"  # knowledge projects that live in the home, not in a repository of the user's


def make_backup(archive: Path) -> list[str]:
    """Returns the uploads that the database names but the storage lacks."""
    if archive.exists() or not archive.parent.is_dir():
        raise InputError(f"Cannot write {archive}: it exists already, or its folder does not.")
    with tempfile.TemporaryDirectory(dir=archive.parent, prefix=".forjbot-backup-") as scratch:
        contents = Path(scratch) / "contents"
        contents.mkdir()
        missing = _copy_one_moment(contents)
        if (home() / _OWN_PROJECTS).is_dir():
            shutil.copytree(home() / _OWN_PROJECTS, contents / _OWN_PROJECTS)
        (contents / "secret_key").write_text(settings.SECRET_KEY)
        manifest = {"format": FORMAT, "forjbot": version("forjbot"), "created_at": timezone.now().isoformat()}
        manifest["own_projects"] = str(home() / _OWN_PROJECTS)
        (contents / "manifest.json").write_text(json.dumps(manifest))
        draft = Path(scratch) / "archive"
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            with tarfile.open(fileobj=output, mode="w") as tar:
                for part in sorted(contents.iterdir()):
                    tar.add(part, part.name)
            output.flush()
            os.fsync(output.fileno())
        draft.rename(archive)
    return missing


def restore_backup(archive: Path) -> None:
    """The database goes last and in one transaction, so a restore that fails can be run again."""
    if connection.introspection.table_names():
        raise InputError("This database is not empty. Restore into a new FORJBOT_HOME, or a new database.")
    with _unpacked(archive) as contents:
        _restore_secret_key((contents / "secret_key").read_text())
        uploads = contents / "uploads"
        for path in filter(Path.is_file, uploads.rglob("*")):
            name = path.relative_to(uploads).as_posix()
            default_storage.delete(name)
            with path.open("rb") as source:
                default_storage.save(name, File(source))
        if (contents / _OWN_PROJECTS).is_dir():
            shutil.copytree(contents / _OWN_PROJECTS, private_folder(_OWN_PROJECTS), dirs_exist_ok=True)
        _run("pg_restore", "--single-transaction", "--no-owner", "--no-comments", str(contents / "database.dump"))
        _move_own_projects(json.loads((contents / "manifest.json").read_text())["own_projects"])


def _move_own_projects(old_folder: str) -> None:
    # In SQL, since the restored tables may be older than our models.
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE knowledge_project SET root = %(new)s || substr(root, length(%(old)s) + 1)"
            " WHERE starts_with(root, %(old)s)",
            {"old": f"{old_folder}/", "new": f"{home() / _OWN_PROJECTS}/"},
        )


def _copy_one_moment(contents: Path) -> list[str]:
    for attempts_left in reversed(range(_SNAPSHOT_ATTEMPTS)):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("SELECT pg_export_snapshot()")
            snapshot = cursor.fetchone()[0]
            missing = _copy_uploads(contents / "uploads")
            # A document replaced after the snapshot has lost its old file, which a newer snapshot will not need.
            if not missing or not attempts_left:
                _run("pg_dump", "-Fc", "--no-acl", f"--snapshot={snapshot}", f"--file={contents / 'database.dump'}")
                break
    return missing


def _copy_uploads(folder: Path) -> list[str]:
    shutil.rmtree(folder, ignore_errors=True)
    missing = []
    for name in _stored_file_names():
        try:
            with default_storage.open(name) as source:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
        except FileNotFoundError:
            missing.append(name)
    return missing


def _stored_file_names() -> set[str]:
    return {
        name
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.values_list(field.name, flat=True)
        if name
    }


@contextmanager
def _unpacked(archive: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=private_folder("run")) as scratch:
        contents = Path(scratch)
        try:
            with tarfile.open(archive) as tar:
                tar.extractall(contents, filter="data")
            found = json.loads((contents / "manifest.json").read_text())["format"]
            (contents / "secret_key").stat()
        except (OSError, tarfile.TarError, ValueError, KeyError) as error:
            raise InputError(f"{archive} is not a whole ForjBot backup: {str(error).splitlines()[0]}") from None
        if found > FORMAT:
            raise InputError(f"{archive} was made by a newer ForjBot. Upgrade, then restore it.")
        yield contents


def _restore_secret_key(key: str) -> None:
    if os.environ.get("FORJBOT_SECRET_KEY", key) != key:
        raise InputError("FORJBOT_SECRET_KEY is not the backup's key, so its secrets would be unreadable. Unset it.")
    secret_key_file().touch(mode=0o600)
    secret_key_file().write_text(key)


def _run(program: str, *arguments: str) -> None:
    given = connection.get_connection_params()
    known = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
    target = psycopg.conninfo.make_conninfo(**{name: given[name] for name in given.keys() & known - {"password"}})
    # The password goes by the environment, where other accounts cannot read it.
    environment = os.environ | ({"PGPASSWORD": given["password"]} if "password" in given else {})
    programs = os.environ.get("FORJBOT_PG_BIN")
    executable = Path(programs) / program if programs else layout.program(program)
    result = subprocess.run(
        [executable, f"--dbname={target}", *arguments], env=environment, capture_output=True, text=True
    )
    if result.returncode:
        raise SetupError(f"{program} failed: {result.stderr.strip()}")
