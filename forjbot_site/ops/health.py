"""Quick checks of the services, for the dashboard, the metrics and `forjbot doctor`."""

from dataclasses import dataclass
from typing import Literal

from django.utils.translation import gettext as _

from forjbot_core.inference.embedding import EmbedderLoading, EmbedderUnavailable, embedder_configured, get_embedder
from forjbot_core.jobs import BACKGROUND, REPLIES, worker_seen
from knowledge.health import graph_health


@dataclass(frozen=True)
class Check:
    part: str
    state: Literal["ok", "notice", "failed"]
    found: str
    cure: str = ""

    @property
    def title(self) -> str:
        titles = {
            f"{REPLIES} worker": _("Reply worker"),
            f"{BACKGROUND} worker": _("Background worker"),
            "embedder": _("Embedder"),
            "graph": _("Knowledge graph"),
            "chat model": _("Chat model"),
        }
        return titles.get(self.part, self.part)


def service_checks() -> list[Check]:
    return [_worker(REPLIES), _worker(BACKGROUND), _embedder(), _graph()]


def _worker(cluster: str) -> Check:
    part = f"{cluster} worker"
    if worker_seen(cluster):
        return Check(part, "ok", _("Running."))
    return Check(part, "failed", _("No worker seen."), _("Start `forjbot serve`, or `forjbot worker`."))


def _embedder() -> Check:
    if not embedder_configured():
        return Check("embedder", "notice", _("Off: search is by words only."), _("Unset FORJBOT_EMBEDDER."))
    try:
        embedder = get_embedder()
        embedder.embed(["health"], query=True)
        return Check("embedder", "ok", embedder.model_id)
    except EmbedderLoading as loading:
        return Check("embedder", "notice", str(loading), _("Wait. Search by words works meanwhile."))
    except EmbedderUnavailable as error:
        cure = _("Check FORJBOT_EMBEDDER, and that its server runs. Search by words works meanwhile.")
        return Check("embedder", "failed", str(error), cure)


def _graph() -> Check:
    works, found = graph_health()
    if works:
        return Check("graph", "ok", found)
    return Check("graph", "failed", found, _("Start Neo4j, or check the KNOWLEDGE_MCP_NEO4J_ settings."))
