import pytest
from django.core.management import CommandError, call_command

from rag import status


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs" / "условия").mkdir(parents=True)
    for name, text in {
        "pay.txt": "Pay by card.",
        "условия/warranty.md": "Two years.",
        ".DS_Store": "",
        "~$a.docx": "",
    }.items():
        (tmp_path / "docs" / name).write_text(text)
    return tmp_path / "docs"


def test_a_folder_becomes_searchable_with_vectors_and_a_rerun_skips_it(bot, folder, fake_embedder, capsys):
    call_command("ingest", bot.slug, str(folder))
    assert sorted(bot.documents.values_list("name", flat=True)) == ["pay.txt", "условия/warranty.md"]
    assert status.pending(bot) == 0
    call_command("ingest", bot.slug, str(folder))
    call_command("ingest", bot.slug, str(folder / "pay.txt"), "--force")
    summaries = [line for line in capsys.readouterr().out.splitlines() if line.endswith("failed.")]
    assert summaries == [f"{read} read, {same} unchanged, 0 failed." for read, same in ((2, 0), (0, 2), (1, 0))]


def test_each_failure_gets_a_line_and_the_rest_goes_on(bot, folder, capsys, found):
    (folder / "a-broken.pdf").write_text("x")
    (folder / "a-song.mp3").write_text("x")
    (folder.parent / "pay.txt").write_text("Pay in cash.")
    with pytest.raises(CommandError, match="2 read, 0 unchanged, 4 failed"):
        call_command("ingest", bot.slug, str(folder), str(folder / "absent.txt"), str(folder.parent / "pay.txt"))
    causes = ["corrupt", "Unsupported", "No such file", "same name"]
    assert all(cause in line for cause, line in zip(causes, capsys.readouterr().err.splitlines(), strict=True))
    assert found("pay") == ["Pay by card."]


def test_a_file_that_was_queued_but_never_read_is_finished(bot, folder, upload, found):
    upload("pay.txt", "Pay by card.")
    call_command("ingest", bot.slug, str(folder / "pay.txt"))
    assert found("card") == ["Pay by card."]


def test_an_embedder_that_is_down_leaves_word_search(bot, folder, fake_embedder, capsys, found):
    fake_embedder.down = True
    call_command("ingest", bot.slug, str(folder))
    assert "by words only" in capsys.readouterr().err and found("card")
