import pytest

from forjbot_core.models import ModelProvider
from rag import status, tasks
from rag.models import DocumentImage
from tests.rag.samples import manual


@pytest.fixture
def with_vision(bot, fake_llm):
    def configure():
        bot.vision_provider = ModelProvider.objects.create(name="Vision", base_url=fake_llm.url, model="vision")
        bot.save()

    return configure


def test_a_figure_is_found_by_its_description_which_survives_a_replacement(bot, ingested, with_vision, fake_llm, found):
    with_vision()
    fake_llm.say("A red impeller beside a shaft.")
    ingested("a.docx", manual("pump"))
    assert "data:image/jpeg;base64," in str(fake_llm.requests[0])
    ingested("a.docx", manual("new pump"))
    assert "Wiring of the new pump" in found("impeller")[0]
    assert (len(fake_llm.requests), status.pending(bot)) == (1, 0)


def test_figures_catch_up_when_a_vision_model_is_added(bot, ingested, with_vision, fake_llm, run_jobs, found):
    ingested("a.docx", manual("pump"))
    assert (status.pending(bot), fake_llm.requests) == (0, [])
    with_vision()
    fake_llm.say("A red impeller.")
    tasks.sweep()
    run_jobs()
    assert found("impeller")


def test_a_model_that_keeps_failing_is_reported_and_the_document_still_works(
    bot, ingested, with_vision, fake_llm, run_jobs, found
):
    with_vision()
    for _ in range(3):
        fake_llm.fail(400)
    document = ingested("a.docx", manual("pump"))
    for _ in range(2):
        DocumentImage.objects.update(describe_after=None)
        tasks.sweep()
        run_jobs()
    document.refresh_from_db()
    assert "vision model did not describe" in document.warnings[-1]
    assert found("wiring") and status.pending(bot) == 0
