"""What the knowledge benchmarks share: a project of any size, and a real MCP client on a real `knowledge-mcp`."""

import asyncio
import os
import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from knowledge.files.adr import import_adrs
from knowledge.files.manifest import FOLDER, Manifest
from knowledge.files.record import FOLDERS, Draft, Record, derive_id, render
from knowledge.files.repository import Repository

SERVER = "from forjbot_site.knowledge_mcp import main; main()"
_AREAS = "billing shipping catalogue warehouse loyalty returns invoicing checkout fraud pricing support onboarding"
_PARTS = "worker gateway dashboard scheduler importer ledger notifier report webhook planner"
_TOOLS = "Redis Kafka PostgreSQL RabbitMQ Terraform Grafana Celery ClickHouse Keycloak nginx Sentry Airflow"
_JOBS = (
    "retry failed deliveries",
    "keep audit entries",
    "throttle partner traffic",
    "schedule nightly totals",
    "hold draft orders",
    "publish stock changes",
    "track slow requests",
    "archive closed accounts",
    "deduplicate incoming events",
)
_REASONS = (
    "the team already runs it",
    "peak load doubled last winter",
    "auditors ask for a full history",
    "the previous setup lost data on restart",
    "it halves the monthly bill",
    "on-call engineers can inspect it easily",
)


def make_project(root: Path, adrs: Path, size: int) -> dict[str, str]:
    """The real ADRs, and generated records about a shop up to `size`. Returns the ADRs' ids by source file."""
    root.mkdir(parents=True, exist_ok=True)
    Repository(root).initialise(Manifest(root.name))
    report = import_adrs(adrs, root)
    imported = report.written | report.present
    chance = random.Random(0)
    for number in range(size - len(imported)):
        draft, day = generated_draft(chance, number), date(2024, 1, 1) + timedelta(days=number % 700)
        record_id = derive_id(draft, day)
        record = Record(draft.type, draft.title, draft.body, record_id, day, f"{FOLDERS[draft.type]}/{record_id}.md")
        if not (file := root / FOLDER / record.path).exists():
            file.write_bytes(render(record))  # as a checkout would, without the repository's fsync
    return imported


def generated_draft(chance: random.Random, number: int) -> Draft:
    area, part, tool = (chance.choice(words.split()) for words in (_AREAS, _PARTS, _TOOLS))
    job, reason = chance.choice(_JOBS), chance.choice(_REASONS)
    return Draft(
        "convention" if number % 50 == 0 else "decision",
        f"The {area} {part} uses {tool} to {job}",
        f"**Context:** The {area} {part} has to {job} (#{number + 1000}).\n**Decision:** Use {tool}, as {reason}.",
    )


def client_for(root: Path, home: Path, embedder: str, program: str = SERVER) -> Client:
    ours = ("FORJBOT_", "KNOWLEDGE_MCP_", "DATABASE_URL")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {"FORJBOT_HOME": str(home), "FORJBOT_EMBEDDER": embedder, "KNOWLEDGE_MCP_PROJECT": str(root)}
    return Client(StdioServerParameters(command=sys.executable, args=["-c", program], env=environment))


async def call(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {result.content}")
    return result.structured_content


async def wait_until_indexed(client: Client, seconds: float = 3600) -> None:
    deadline = time.monotonic() + seconds
    while warnings := (await call(client, "search", query="ready", limit=1))["warnings"]:
        if time.monotonic() > deadline:
            raise TimeoutError(warnings)
        await asyncio.sleep(3)
