from tests.rag.compound_file import compound_file


def test_a_message_gives_its_subject_sender_and_body(read):
    fields = {
        "0037": "Новые цены",
        "0C1F": "sales@shop.example",
        "1000": "С апреля насос стоит 4900.\r\n\r\nДоставка бесплатна.",
    }
    (passage,) = read("a.msg", compound_file({f"__substg1.0_{tag}001F": text for tag, text in fields.items()})).passages
    assert passage.heading == "Новые цены"
    assert "From: sales@shop.example" in passage.body and "насос стоит 4900.\nДоставка бесплатна." in passage.body
