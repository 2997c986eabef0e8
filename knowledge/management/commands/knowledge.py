import getpass
import json
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from forjbot_core.errors import SetupError
from knowledge.errors import KnowledgeError
from knowledge.files.adr import import_adrs
from knowledge.files.lint import lint
from knowledge.files.manifest import APPROVALS, CLIENT, FOLDER
from knowledge.files.record import TYPES
from knowledge.files.root import default_name, existing_root, find_root
from knowledge.index.memory import memory_index_for
from knowledge.models import ProjectKey, Suggestion
from knowledge.operations import DEFAULT_LIMIT, KnowledgeBase
from knowledge.projects import find_project, prepare_folder, register
from knowledge.served import indexed_now
from knowledge.suggestions import approve_suggestion, reject_suggestion

ROOT_HELP = "the project's root (default: found from the working directory)"


class Command(BaseCommand):
    help = "Set up, check, search and review a project's .knowledge/."
    needs_database = False
    requires_system_checks: list[str] = []
    start_database: Callable[[], None] = staticmethod(lambda: None)  # set by the `forjbot` command

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        init = actions.add_parser("init", help="create .knowledge/ and register the project")
        init.add_argument("path", nargs="?", help=ROOT_HELP)
        init.add_argument("--approval", choices=APPROVALS, help="who approves new records (default: client)")
        init.add_argument("--name", help="the project's name (default: the folder's)")

        check = actions.add_parser("lint", help="exit 1 if any file is broken; needs no database")
        check.add_argument("path", nargs="?", help=ROOT_HELP)

        search = actions.add_parser("search", help="find records by their words; needs no database")
        search.add_argument("query", nargs="+")
        search.add_argument("--project", dest="path", help=ROOT_HELP)
        search.add_argument("--type", choices=TYPES)
        search.add_argument("--limit", type=int, default=DEFAULT_LIMIT)
        search.add_argument("--semantic", action="store_true", help="by meaning too, with the database and embedder")
        search.add_argument("--json", action="store_true")

        bring = actions.add_parser("import", help="import a folder of ADRs; needs no database")
        bring.add_argument("source", type=Path)
        bring.add_argument("--project", dest="path", help=ROOT_HELP)

        key = actions.add_parser("key", help="print a new key for the JSON API and MCP over HTTP")
        key.add_argument("project", help="the project's slug or folder")
        key.add_argument("--name", default="", help="what will use the key")

        actions.add_parser("pending", help="list the suggestions that await review")
        for verb in ("approve", "reject"):
            actions.add_parser(verb, help=f"{verb} suggestions").add_argument("ids", nargs="+", metavar="ID")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            getattr(self, f"_{options['action']}")(options)
        except KnowledgeError as error:
            raise CommandError(str(error)) from error

    def _init(self, options: dict[str, Any]) -> None:
        if options["path"]:
            with suppress(OSError):  # finding the root then names the cause
                Path(options["path"]).expanduser().mkdir(parents=True, exist_ok=True)
        root = _root(options)
        manifest = prepare_folder(root, options["name"] or default_name(root), options["approval"], CLIENT)
        self.stdout.write(f"{root / FOLDER} is ready, with {manifest.approval} approval.")
        try:
            self.start_database()
        except SetupError as error:
            if manifest.approval != CLIENT:
                raise
            self.stderr.write(f"The project works from its files, but is not registered yet: {error}")
        else:
            self.stdout.write(f"Registered as the project {register(root, manifest.project).slug}.")

    def _lint(self, options: dict[str, Any]) -> None:
        errors, notes = lint(_root(options))
        for line in [*errors, *(f"note: {note}" for note in notes)]:
            self.stdout.write(line)
        if errors:
            raise CommandError(f"Problems found: {len(errors)}")
        self.stdout.write("No problems found.")

    def _search(self, options: dict[str, Any]) -> None:
        root = _root(options)
        if not (root / FOLDER).is_dir():
            raise KnowledgeError(f"There is no {FOLDER}/ in {root}")
        if options["semantic"]:
            self.start_database()
            base = indexed_now(register(root), self.stderr.write)
        else:
            base = KnowledgeBase(root, lambda: memory_index_for(root))
        found = base.search(" ".join(options["query"]), options["type"], options["limit"])
        if options["json"]:
            self.stdout.write(json.dumps(found.model_dump(), ensure_ascii=False))
            return
        for record in found.records:
            replaced = f" (replaced by {record.superseded_by})" if record.superseded_by else ""
            self.stdout.write(f"{record.title}{replaced}\n    {record.path}")
        for line in found.warnings + ([] if found.records else ["No record matches."]):
            self.stderr.write(line)

    def _import(self, options: dict[str, Any]) -> None:
        root = _root(options)
        report = import_adrs(options["source"].expanduser(), root)
        prepare_folder(root, default_name(root), None, CLIENT)
        for verdict, files in (("skipped", report.skipped), ("FAILED", report.failed)):
            for name, why in files.items():
                self.stdout.write(f"{name}: {verdict}: {why}")
        self.stdout.write(
            f"Imported {len(report.written)} into {root / FOLDER}; {len(report.present)} were there already."
        )
        if report.failed:
            raise CommandError(f"Files that could not be imported: {len(report.failed)}")

    def _key(self, options: dict[str, Any]) -> None:
        self.start_database()
        self.stdout.write(ProjectKey(project=find_project(options["project"]), name=options["name"][:100]).issue())

    def _pending(self, options: dict[str, Any]) -> None:
        self.start_database()
        for waiting in (
            Suggestion.objects.filter(status=Suggestion.Status.PENDING).select_related("project").order_by("pk")
        ):
            change = f"\t{waiting.action} {waiting.record_id}" if waiting.record_id else ""
            self.stdout.write(f"{waiting.pk}\t{waiting.project.slug}\t{waiting.type}\t{waiting.title}{change}")

    def _approve(self, options: dict[str, Any]) -> None:
        for suggestion in self._named_suggestions(options["ids"]):
            approve_suggestion(suggestion, by=_reviewer())
            verb = "retired" if suggestion.action == Suggestion.Action.RETIRE else "is"
            self.stdout.write(f"Suggestion {suggestion.pk} {verb} the record {suggestion.record_id}.")

    def _reject(self, options: dict[str, Any]) -> None:
        for suggestion in self._named_suggestions(options["ids"]):
            reject_suggestion(suggestion, by=_reviewer())
            self.stdout.write(f"Suggestion {suggestion.pk} is rejected.")

    def _named_suggestions(self, ids: list[str]) -> list[Suggestion]:
        self.start_database()
        found = {str(row.pk): row for row in Suggestion.objects.filter(pk__in=[i for i in ids if i.isdecimal()])}
        if unknown := [i for i in ids if i not in found]:
            raise KnowledgeError(f"There is no suggestion {', '.join(unknown)}; `forjbot knowledge pending` lists them")
        return [found[i] for i in ids]


def _root(options: dict[str, Any]) -> Path:
    return existing_root(options["path"]) if options["path"] else find_root()


def _reviewer() -> str:
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"
