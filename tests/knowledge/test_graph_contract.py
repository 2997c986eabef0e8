"""What the graph must do wherever it lives. Set FORJBOT_TEST_NEO4J_URI to run these against a real Neo4j."""

import pytest

from knowledge.files.manifest import CLIENT
from knowledge.files.store import store_for
from knowledge.graph.edges import Node
from knowledge.graph.files import FileGraph
from knowledge.graph.neo4j import neo4j_settings
from knowledge.graph.postgres import PostgresGraph
from knowledge.graph.projection import projection_of
from knowledge.graph.traverse import follow
from knowledge.index.queue import request_indexing
from knowledge.models import Project
from knowledge.projects import prepare_folder, register
from knowledge.rebuild import rebuild
from tests.knowledge.support import file_of, ids, put

REDIS = Node.entity("Redis").key


@pytest.fixture
def settle(run_jobs):
    def run(project):
        request_indexing(project)
        run_jobs()

    yield run
    if settings := neo4j_settings():
        for project in Project.objects.all():
            projection_of(project, settings).clear()


@pytest.fixture(params=["files", "postgres", "neo4j"])
def store(request):
    if request.param == "neo4j":
        request.getfixturevalue("neo4j")
    return request.param


@pytest.fixture
def graph_of(store, settle):
    def indexed(project):
        settle(project)
        if store == "neo4j":
            return projection_of(project, neo4j_settings())
        return PostgresGraph(project) if store == "postgres" else FileGraph().over(store_for(project.path).snapshot())

    return indexed


def triples(edges):
    return sorted((edge.source.name, edge.relation, edge.target.name) for edge in edges)


def test_links_ids_and_technologies_become_edges_in_both_directions(root, project, graph_of):
    old = put(root, "Old queue")
    linked = put(root, "Retries", id="adr-7", path="decisions/retry policy.md")
    new = put(root, "New queue", f"Runs on redis; see [this](retry%20policy.md).\n\nSupersedes: {old}")

    found = graph_of(project).edges_at([Node.record(new).key, Node.record(linked).key, "entity:nothing"], 10)

    assert triples(found.pop(Node.record(new).key)) == [
        (new, "mentions", "Redis"),
        (new, "references", linked),
        (new, "supersedes", old),
    ]
    assert {key: triples(edges) for key, edges in found.items()} == {"record:adr-7": [(new, "references", linked)]}


def test_edits_and_removals_reach_the_graph(root, project, graph_of):
    edited, removed, kept = (put(root, name, "Kept in Redis.") for name in ("Carts", "Sessions", "Locks"))
    assert len(graph_of(project).edges_at([REDIS], 10)[REDIS]) == 3

    put(root, "Carts", "Kept in Kafka.")
    file_of(root, removed).unlink()

    found = graph_of(project).edges_at([REDIS, "entity:kafka"], 10)
    assert {key: [edge.record_id for edge in edges] for key, edges in found.items()} == {
        REDIS: [kept],
        "entity:kafka": [edited],
    }


def test_a_busy_node_gives_up_its_mentions_first(root, project, graph_of):
    for number in range(5):
        put(root, f"Feature {number}", "Kept in Redis.")
    about = put(root, "Redis", "Version 7.", type="technology")

    edges = graph_of(project).edges_at([REDIS], 2)[REDIS]

    assert len(edges) == 2
    assert (about, "describes", "Redis") in triples(edges)


def test_a_rare_name_joins_records_and_a_common_one_does_not(root, project, graph_of):
    for number in range(8):
        put(root, f"Script {number}", "Written in Python.")
    start = put(root, "Invoices", "Rendered by Python with WeasyPrint.")
    fonts = put(root, "Fonts", "They are bundled for WeasyPrint.")

    around = follow(graph_of(project), store_for(root).snapshot(), [start], [])

    assert [(neighbour.id, neighbour.via) for neighbour in around.neighbours] == [(fonts, "WeasyPrint")]


def test_projects_never_mix_and_names_stay_text(root, project, graph_of, tmp_path):
    hostile = "x'}) DETACH DELETE n //\"; DROP"
    mine = put(root, "Carts", f"Kept in Redis by [[{hostile}]].")
    prepare_folder(tmp_path, "other", CLIENT, CLIENT)
    put(tmp_path, "Sessions", "Kept in Redis.")
    graph_of(register(tmp_path))

    found = graph_of(project).edges_at([REDIS, Node.entity(hostile).key], 10)

    assert sorted(map(triples, found.values())) == [[(mine, "mentions", "Redis")], [(mine, "mentions", hostile)]]


@pytest.mark.parametrize("store", ["postgres", "neo4j"], indirect=True)
def test_tools_follow_the_facts_that_a_model_found(root, project, served, graph_of, fake_llm):
    stated = {
        "checkout": [("checkout", "calls", "ledger"), ("checkout", "calls", "invented thing")],
        "append": [("ledger", "stores", "entries")],
    }
    fake_llm.responder = lambda body: {
        "facts": [
            dict(zip(("subject", "relation", "object"), fact, strict=True))
            for word, facts in stated.items()
            for fact in facts
            if word in body["messages"][-1]["content"]
        ]
    }
    checkout = put(root, "Payments flow", "The checkout calls the ledger.")
    ledger = put(root, "No updates", "The ledger may only append entries.")
    graph_of(project)

    context = served.context("payments")

    assert (ids(context), context.warnings) == ([checkout, ledger], [])
    facts = [(r.source, r.relation, r.target) for r in context.relations if r.relation != "mentions"]
    assert sorted(facts) == [("checkout", "calls", "ledger"), ("ledger", "stores", "entries")]
    assert ids(served.start_task("Change payments")) == [checkout, ledger]


def test_neo4j_is_where_the_walk_happens_and_it_can_be_rebuilt(neo4j, root, project, served, settle):
    first, second = put(root, "Carts", "Kept in Redis."), put(root, "Locks", "Held in Redis.")
    settle(project)
    graph = projection_of(project, neo4j_settings())

    project.edges.all().delete()
    assert ids(served.context("carts")) == [first, second]

    graph.clear()
    assert served.context("carts").warnings == ["Neo4j is catching up; relations come from PostgreSQL."]
    rebuild(lambda line: None)
    assert len(graph.edges_at([REDIS], 10)[REDIS]) == 2
    assert served.context("carts").warnings == []
