from django.core.files.uploadedfile import SimpleUploadedFile

from forjbot_chat.checks import saving


def upload(api, text):
    return api.upload("checks/import", file=SimpleUploadedFile("checks.csv", text.encode()))


def saved(api):
    return {item["question"]: item["must"] for item in api.get("checks").json()["items"]}


def test_a_check_is_added_changed_and_deleted(api, add):
    history = [{"role": "assistant", "text": "Welcome"}]
    check_id = add("And to Rio?", "34,90", earlier=["To Lima?"], history=history)
    changed = api.patch(f"checks/{check_id}", {"must_not": ["free"]}).json()
    assert (changed["earlier"], changed["history"]) == (["To Lima?"], history)
    assert (changed["must"], changed["must_not"]) == (["34,90"], ["free"])
    assert api.patch(f"checks/{check_id}", {"question": " "}).json() == {"detail": "The question is empty."}
    assert api.delete(f"checks/{check_id}").status_code == 204
    assert saved(api) == {}


def test_a_conversation_has_one_check(api, other_api, add):
    add("Delivery?", "390")
    second = add("Delivery?", "520", earlier=["I am in Kazan"])
    assert "already has" in api.post("checks", {"question": " Delivery? "}).json()["detail"]
    assert api.patch(f"checks/{second}", {"earlier": []}).status_code == 422
    assert other_api.post("checks", {"question": "Delivery?"}).status_code == 201


def test_importing_again_updates_and_makes_no_duplicates(api):
    sheet = "question;must\nDelivery?;390\nWarranty?;24\nDelivery?;courier\n"
    assert upload(api, sheet).json() == {"added": 2, "changed": 0, "unchanged": 0}
    assert upload(api, sheet).json() == {"added": 0, "changed": 0, "unchanged": 2}
    assert upload(api, sheet.replace("24", "36") + "Returns?;14").json() == {"added": 1, "changed": 1, "unchanged": 1}
    assert saved(api) == {"Delivery?": ["390", "courier"], "Warranty?": ["36"], "Returns?": ["14"]}


def test_nothing_is_half_imported(api, add, monkeypatch):
    add("Delivery?", "390")
    monkeypatch.setattr(saving, "MAX_CASES", 2)
    refusals = {
        "question;must\nDelivery?;450\n;24": "row 3: The question is empty",
        "question;must\nDelivery?;450\nWarranty?;24\nReturns?;14": "at most 2 checks",
        "question;must;must not\nDelivery?;450;\nDelivery?;;450": "Delivery?: “450” is both",
    }
    for sheet, cause in refusals.items():
        assert cause in upload(api, sheet).json()["detail"]
    assert saved(api) == {"Delivery?": ["390"]}
