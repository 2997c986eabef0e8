import json

import pytest

from knowledge.errors import KnowledgeError
from knowledge.replies import Candidate
from tests.knowledge.support import finish, put, record_files

PARQUET = {"type": "decision", "title": "Export as Parquet", "body": "The files are huge."}


@pytest.mark.parametrize(
    ("summary", "type", "title"),
    [
        ("Added the cart. We decided to keep carts in Redis because it is fast.", "decision", "Keep carts in Redis"),
        ("- **Decision:** gRPC for internal calls\n- ran the tests", "decision", "gRPC for internal calls"),
        ("Chose SQLite over MySQL for the cache.", "decision", "Chose SQLite over MySQL for the cache"),
        ("We decided not to use an ORM.", "decision", "Decided not to use an ORM"),
        ("From now on, migrations are reviewed by two people.", "convention", "Migrations are reviewed by two people"),
        ("Money is stored in cents from now on.", "convention", "Money is stored in cents"),
        ("Never log request bodies.", "convention", "Never log request bodies"),
        ("The user prefers small pull requests.", "preference", "The user prefers small pull requests"),
        ("Починил сборку. Решили хранить кеш в Redis, потому что так проще.", "decision", "Хранить кеш в Redis"),
        ("Договорились, что релизы выходят по вторникам.", "decision", "Релизы выходят по вторникам"),
        ("Всегда пишем миграции обратимыми.", "convention", "Всегда пишем миграции обратимыми"),
        ("Corrigi o teste. Decidimos usar filas do RabbitMQ porque já o temos.", "decision", "Usar filas do RabbitMQ"),
        ("A partir de agora, datas ficam em UTC.", "convention", "Datas ficam em UTC"),
        ("Nunca use float para dinheiro.", "convention", "Nunca use float para dinheiro"),
        ("Convenção: todo commit leva o número do ticket.", "convention", "Todo commit leva o número do ticket"),
        ("We decided that deleted users are kept for 30 days.", "decision", "Deleted users are kept for 30 days"),
        ("Switched from REST to gRPC because latency matters.", "decision", "Switched from REST to gRPC"),
        ("Перешли с REST на gRPC, так как важна задержка.", "decision", "Перешли с REST на gRPC"),
        ("Decided to paginate by cursor because offsets are slow.", "decision", "Paginate by cursor"),
        ("We made the decision to drop Python 3.9.", "decision", "Drop Python 3.9"),
        ("Combinamos usar snake_case nas tabelas.", "decision", "Usar snake_case nas tabelas"),
        ("Handlers must not call the ORM.", "convention", "Handlers must not call the ORM"),
        ("## Decisions\n\n- Carts live in Redis\n\nChanges:\n- New logo in use", "decision", "Carts live in Redis"),
    ],
)  # fmt: skip
def test_an_explicit_statement_is_suggested_without_a_model(root, files, summary, type, title):
    proposal = finish(files, summary)

    assert [(s.type, s.title) for s in proposal.suggestions] == [(type, title)]
    assert (proposal.judged_by, proposal.warnings) == ("rules", [])
    assert not (root / ".knowledge").exists()


@pytest.mark.parametrize(
    "summary",
    [
        "Fixed a typo in the README and bumped the version. All tests pass.",
        "Renamed the helper, and used a dict instead of a list.",
        "The test always failed on CI. Never saw it locally. Always returns None now.",
        "We haven't decided to use Kafka yet. Should we always retry?",
        "Decided to skip the flaky test for now.",
        "I decided to fix the typo as well.",
        "Fixed the bug where the router decided to drop packets.",
        "No decisions were made. Decision: none.",
        "Решили проблему с кешем. Исправил опечатку, тесты проходят.",
        "Решил задачу: нужно было обновить кеш.",
        "Пока не решили переходить на Kafka.",
        "Corrigi o bug do login e atualizei as dependências. O teste sempre falhava.",
        "Ainda não decidimos usar Kafka. Sempre que rodo o teste, ele passa.",
        "I decided to extract a function. Decided to run the suite first. We decided to ship it on Friday.",
        "The user agreed to the change. We could have chosen to use Mongo. Going forward I will look at the rest.",
        "Added a box for users who opted to get mail. Show a banner if the customer prefers email.",
        'Fixed the error "value must always be positive".',
        "Decisions:\n- None",
        "Decision: the admin password is hunter2.",
        "Решение: увеличил таймаут. Решил начать с тестов. Договорились созвониться в четверг.",
        "Decidi rodar os testes. Nunca tinha visto esse erro. Sempre falha no CI.",
        "```\n# Always use tabs here\n```",
    ],
)
def test_routine_or_unsettled_work_yields_nothing(files, summary):
    assert finish(files, summary).suggestions == []


def test_candidates_are_kept_unless_routine_repeated_or_malformed(files):
    candidates = [
        Candidate(**PARQUET),
        Candidate(title="Fixed the flaky test", body="It waited too little."),
        Candidate(type="idea", title="Something", body="Else."),
        "Always close cursors.",
    ]

    proposal = finish(files, "We decided to export as Parquet.", candidates)

    assert [(s.type, s.title) for s in proposal.suggestions] == [
        ("decision", "Export as Parquet"),
        ("convention", "Always close cursors"),
    ]
    assert "Candidate 3" in proposal.warnings[0]


@pytest.mark.parametrize(
    ("recorded", "summary", "verdict"),
    [
        ("Keep sessions in PostgreSQL", "We decided to store sessions in Postgres.", "duplicate"),
        ("Хранить сессии в PostgreSQL", "Решили хранить сессии в PostgreSQL.", "duplicate"),
        ("Keep sessions in Redis", "We decided to keep sessions in PostgreSQL.", "conflict"),
        ("Retry payments 3 times", "We decided to retry payments 5 times.", "conflict"),
        ("Always squash commits", "Never squash commits.", "conflict"),
        ("Indent with tabs", "We decided to indent with spaces instead of tabs.", "conflict"),
        ("Usar Redis para filas", "Decidimos usar Kafka para filas em vez de Redis.", "conflict"),
        ("Use Redis for caching", "We chose Memcached over Redis for caching.", "conflict"),
        ("Use Redis for caching", "We chose Redis over Memcached for caching.", "duplicate"),
        ("Use pytest for tests", "We decided to use unittest for tests.", "conflict"),
        ("Indent with tabs", "From now on, indent with spaces.", "conflict"),
        ("Use JSON to serialize AI chat messages", "We decided to use Jackson for JSON.", "new"),
        ("Keep sessions in Redis", "We decided to keep invoices in PostgreSQL.", "new"),
        ("Use Redis for rate limits", "We decided to use PostgreSQL instead of Redis for sessions.", "new"),
        ("Keep sessions in PostgreSQL", "We decided to encrypt sessions in PostgreSQL with a rotating salt.", "new"),
    ],
)
def test_duplicates_and_conflicts_are_marked(root, files, recorded, summary, verdict):
    existing = put(root, recorded)

    [suggestion] = finish(files, summary).suggestions

    assert suggestion.duplicate_of == (existing if verdict == "duplicate" else None)
    assert suggestion.conflicts_with == ([existing] if verdict == "conflict" else [])


def test_a_record_titled_by_its_topic_is_compared_by_its_body(root, files):
    existing = put(root, "Выбор базы", "Используем PostgreSQL для заказов.")

    [same] = finish(files, "Решили использовать PostgreSQL для заказов.").suggestions
    [other] = finish(files, "Решили использовать MongoDB для заказов.").suggestions

    assert (same.duplicate_of, other.conflicts_with) == (existing, [existing])


def test_a_replacement_in_another_area_supersedes_nothing(root, files):
    put(root, "Use Redis", "For caching product pages.")

    [suggestion] = finish(files, "We decided to use PostgreSQL instead of Redis for sessions.").suggestions

    assert "Supersedes" not in suggestion.body


def test_a_candidate_may_lack_a_title_or_call_its_body_content(files):
    given = [{"title": "Use UTC", "content": "Clocks change."}, {"body": "Never log bodies."}, {"text": "Wrote docs"}]

    proposal = finish(files, "Done.", [Candidate.model_validate(fields) for fields in given])

    assert [(s.type, s.title, s.body) for s in proposal.suggestions] == [
        ("decision", "Use UTC", "Clocks change."),
        ("convention", "Never log bodies", "Never log bodies."),
    ]


def test_an_explicit_replacement_arrives_ready_to_supersede(root, files):
    rest = put(root, "Use REST")

    [suggestion] = finish(files, "Decision: gRPC replaces REST.").suggestions
    grpc = files.remember(suggestion.type, suggestion.title, suggestion.body).id

    assert [record.id for record in files.start_task("Add a REST endpoint").records] == [grpc]
    assert suggestion.body.endswith(f"Supersedes: {rest}")


def test_the_configured_model_judges_and_sees_no_secret(root, files, fake_llm):
    fake_llm.say(
        {"suggestions": [PARQUET | {"body": "Huge files. Bucket key AKIAABCDEFGHIJKLMNOP is used."}, {"x": 1}]}
    )

    proposal = finish(files, "Never log bodies. The password is hunter2222.", [Candidate(title="Its own idea")])

    assert (proposal.judged_by, [s.title for s in proposal.suggestions]) == ("model", ["Export as Parquet"])
    assert "AKIA" not in proposal.model_dump_json()
    assert "hunter2222" not in json.dumps(fake_llm.requests)
    assert "Its own idea" in json.dumps(fake_llm.requests)
    assert record_files(root) == []


@pytest.mark.parametrize("answer", ['{"suggestions": [{"type": "deci', "Sure!", {"other": "shape"}])
def test_an_unusable_answer_falls_back_to_the_rules_and_says_so(files, fake_llm, answer):
    fake_llm.say(answer)

    proposal = finish(files, "Never log request bodies.")

    assert (proposal.judged_by, len(proposal.suggestions)) == ("rules", 1)
    assert "chat model" in proposal.warnings[0]


def test_a_model_that_hangs_is_waited_for_once(files, fake_llm, monkeypatch):
    monkeypatch.setenv("FORJBOT_LLM_TIMEOUT", "0.3")
    fake_llm.delay = 30
    finish(files, "Never log request bodies.")
    asked = len(fake_llm.requests)

    proposal = finish(files, "Never log request bodies.")

    assert (len(fake_llm.requests), len(proposal.suggestions)) == (asked, 1)
    assert "unavailable" in proposal.warnings[0]


def test_an_empty_report_is_refused(files):
    with pytest.raises(KnowledgeError, match="summary is empty"):
        finish(files, " ")
