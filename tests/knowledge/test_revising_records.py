"""Records are edited, replaced and retired through suggestions, and what is approved is what was seen."""

import pytest
from playwright.sync_api import expect

from knowledge.errors import KnowledgeError
from knowledge.files.store import store_for
from knowledge.models import Suggestion
from knowledge.suggestions import (
    approve_suggestion,
    edit_suggestion,
    file_suggestion,
    reject_suggestion,
    suggest_edit,
    suggest_retirement,
    write_approved,
)
from tests.support.forms import form_in, notices

QUEUE, RECORDS = "/admin/knowledge/suggestion/", "/admin/knowledge/knowledgerecord/"


@pytest.fixture
def reviewer(signed_in, reviewed):
    return signed_in("reviewer", reviewed)


def suggest(project, body="Delivery costs 8 euros."):
    return file_suggestion(project, "decision", "Delivery", body, origin="remember")


def written(project, body="Delivery costs 8 euros."):
    return store_for(project.path).get(approve_suggestion(suggest(project, body), by="ana").record_id)


def bodies(project):
    return sorted(record.body for record in store_for(project.path).snapshot().records.values())


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_the_queue_refuses_a_text_that_changed_while_it_was_open(reviewed, reviewer, decision):
    filed, other = suggest(reviewed), suggest(reviewed, "Untouched.")
    form = form_in(reviewer.get(QUEUE), "selected") | {"decision": decision, "selected": [filed.pk, other.pk]}
    edit_suggestion(filed, "decision", "Delivery", "Delivery is free.")
    assert "changed this suggestion" in notices(reviewer.post(QUEUE, form, follow=True))
    assert list(Suggestion.objects.filter(status="pending")) == [filed]


def test_the_edit_page_shows_a_colleagues_change_before_it_approves(reviewed, reviewer):
    filed = suggest(reviewed)
    address = f"{QUEUE}{filed.pk}/change/"
    form = form_in(reviewer.get(address), "seen") | {"title": "Typed", "decision": "approve"}
    edit_suggestion(filed, "decision", "Delivery", "Delivery is free.")
    again = form_in(reviewer.post(address, form), "seen")
    assert (again["title"], again["body"], bodies(reviewed)) == (["Typed"], ["Delivery is free."], [])
    reviewer.post(address, again | {"decision": "approve"})
    assert bodies(reviewed) == ["Delivery is free."]


def test_a_mistyped_supersedes_and_a_rejected_text_are_pointed_out(reviewed, reviewer):
    reject_suggestion(suggest(reviewed, "Free.\n\nSupersedes: dec-typo"), by="ana")
    filed = suggest(reviewed, "Free.\n\nSupersedes: dec-typo")
    for page in (reviewer.get(QUEUE), reviewer.post(QUEUE, {"decision": f"approve:{filed.pk}"}, follow=True)):
        assert "so it replaces nothing" in page.text and "ana rejected the same text" in page.text


def test_the_second_of_two_edits_does_not_overwrite_the_first(reviewed):
    record = written(reviewed)
    first, second = (suggest_edit(reviewed, record, "Delivery", body, origin="x") for body in ("Nine.", "Ten."))
    approve_suggestion(first, by="ana")
    with pytest.raises(KnowledgeError, match="has changed since"):
        approve_suggestion(second, by="ana")
    edit_suggestion(second, "decision", "Delivery", "Ten.")
    approve_suggestion(second, by="ana")
    assert store_for(reviewed.path).get(record.id).body == "Ten."


def test_retiring_brings_nothing_back_loses_no_file_and_can_be_repeated_after_a_crash(reviewed):
    old, kept = written(reviewed, "Seven."), written(reviewed, "Six.")
    written(reviewed, f"Other.\n\nSupersedes: {kept.id}")
    new = written(reviewed, f"Eight.\n\nSupersedes: {old.id}, {kept.id}")
    retirement = approve_suggestion(suggest_retirement(reviewed, new, origin="x"), by="ana")
    Suggestion.objects.filter(pk=retirement.pk).update(status="writing")
    write_approved(retirement)
    assert [body[:4] for body in bodies(reviewed)] == ["Othe", "Six."]
    assert {file.stem for file in (reviewed.path / ".knowledge/.retired").iterdir()} == {old.id, new.id}
    assert reviewed.records.count() == 2


def test_a_file_edited_by_hand_meanwhile_is_not_retired_unseen(reviewed, reviewer):
    file = reviewed.path / ".knowledge" / written(reviewed).path
    address = f"{RECORDS}{reviewed.records.get().pk}/retire/"
    form = form_in(reviewer.get(address), "seen")
    file.write_text(file.read_text().replace("8 euros", "12 euros"))
    assert "12 euros" in reviewer.post(address, form | {"decision": "approve"}).text
    assert file.exists()


def test_a_search_for_nonsense_matches_nothing(reviewed, reviewer, real_embedder, run_jobs):
    written(reviewed)
    run_jobs()
    assert "Nothing matches" in reviewer.get(RECORDS, {"q": "qwzx blorp"}).text
    for query in ("delivery", "Deliv"):
        assert reviewer.get(RECORDS, {"q": query}).context["cl"].result_count == 1


def test_a_reviewer_edits_replaces_and_retires_a_record_on_a_phone(transactional_db, reviewed, reviewer, phone_of):
    written(reviewed)
    with phone_of(reviewer) as page:

        def revise(way, body, button):
            page.goto(f"{RECORDS}{reviewed.records.get(superseded_by='').pk}/change/")
            page.get_by_role("link", name=way, exact=True).click()
            if body:
                page.get_by_label("Body").fill(body)
            page.get_by_role("button", name=button).click()
            page.wait_for_url(f"**{RECORDS}")

        revise("Edit", "Nine euros.", "Send for review")
        assert bodies(reviewed) == ["Delivery costs 8 euros."]
        page.goto(QUEUE)
        expect(page.locator(".kn-card aside")).to_contain_text("8 euros")
        page.get_by_role("button", name="Approve", exact=True).click()
        expect(page.get_by_text("1 suggestion approved")).to_be_visible()
        revise("Replace", "Ten euros.", "Save and approve")
        assert [body[:4] for body in bodies(reviewed)] == ["Nine", "Ten "]
        revise("Retire", "", "Retire")
    assert bodies(reviewed) == []
