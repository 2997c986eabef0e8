"""Everything wrong with a `.knowledge/` folder, for CI."""

from pathlib import Path

from knowledge.errors import KnowledgeError
from knowledge.files.manifest import FOLDER, read_manifest
from knowledge.files.snapshot import Problem
from knowledge.files.store import store_for
from knowledge.text.secrets import secret_kinds


def lint(root: Path) -> tuple[list[str], list[str]]:
    """Errors, which should fail a build, and notes, which should not."""
    if not (root / FOLDER).is_dir():
        raise KnowledgeError(f"There is no {FOLDER}/ in {root}")
    snapshot = store_for(root).snapshot()
    errors, notes = [str(problem) for problem in snapshot.problems], []
    try:
        if read_manifest(root) is None:
            notes.append(f"{FOLDER}/ has no manifest, so approval is `client`")
    except KnowledgeError as error:
        errors.insert(0, str(error))
    for record in snapshot.records.values():
        if record.id in record.supersedes or snapshot.current(record.id) is None:
            errors.append(str(Problem(record.path, "its Supersedes lines lead in a circle")))
        for kind in secret_kinds(f"{record.title}\n{record.body}"):
            errors.append(str(Problem(record.path, f"it seems to hold a secret ({kind})")))
        notes += [
            str(Problem(record.path, f"it supersedes {old}, which is not among the records"))
            for old in record.supersedes
            if old not in snapshot.records
        ]
    return errors, notes
