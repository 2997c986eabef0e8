import phonenumbers
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crm.given import given_email, given_name, given_phone, shared_contact, typed_contacts
from forjbot_core.models import BotConfig

MOSCOW = BotConfig(language="ru", time_zone="Europe/Moscow")
SAO_PAULO = BotConfig(language="pt", time_zone="America/Sao_Paulo")
LISBON = BotConfig(language="pt", time_zone="Europe/Lisbon")
PORTUGUESE = BotConfig(language="pt")
ENGLISH = BotConfig(language="en")
LONDON = BotConfig(language="en", time_zone="Europe/London")


def typed(bot, text, after=""):
    return typed_contacts(bot, text, lambda: after)


@pytest.mark.parametrize(
    ("bot", "text", "number"),
    [
        (MOSCOW, "8 (900) 000-00-00", "+79000000000"),
        (MOSCOW, "+79000000000", "+79000000000"),
        (MOSCOW, "79161234567", "+79161234567"),
        (MOSCOW, "Иван, 89161234567, жду до вечера", "+79161234567"),
        (MOSCOW, "мой номер 9161234567, буду ждать до вечера", "+79161234567"),
        (MOSCOW, "заказ 9161234500, тел.8-916-123-45-67", "+79161234567"),
        (MOSCOW, "Хочу оформить заказ, 8 (916) 123-45-67", "+79161234567"),
        (MOSCOW, "позвоните по поводу заказа на 8 916 123 45 67", "+79161234567"),
        (MOSCOW, "по заказу: +7 916 123-45-67", "+79161234567"),
        (MOSCOW, "8\u00a0916\u00a0123\u201145\u201167", "+79161234567"),
        (MOSCOW, "буду 12.03.2026 8 916 123 45 67", "+79161234567"),
        (MOSCOW, "тел89161234567Иван", "+79161234567"),
        (MOSCOW, "мой тел 8.916.123.45.67", "+79161234567"),
        (ENGLISH, "+7 916 123 45 67 2 pumps", "+79161234567"),
        (MOSCOW, "городской (495) 123-45-67", "+74951234567"),
        (ENGLISH, "мой телефон 8 (900) 000-00-00", "+79000000000"),
        (ENGLISH, "мой телефон 89000000000", "+79000000000"),
        (SAO_PAULO, "meu zap é (11) 91234-5678", "+5511912345678"),
        (SAO_PAULO, "sou a Ana 11912345678 e quero alugar uma bomba", "+5511912345678"),
        (LISBON, "o meu número é 912 345 678", "+351912345678"),
        (PORTUGUESE, "(21) 98765-4321", "+5521987654321"),
        (PORTUGUESE, "liguem 912 345 678", "+351912345678"),
        (ENGLISH, "Call me on (202) 555-0143 after 5", "+12025550143"),
        (ENGLISH, "phone # 2025550143 please, any time is good", "+12025550143"),
        (ENGLISH, "I'm at +44 20 7946 0958.", "+442079460958"),
        (LONDON, "07400 123456", "+447400123456"),
    ],
)
def test_a_phone_is_found_in_local_and_international_formats(bot, text, number):
    found = typed(bot, text)
    assert (found.phone, found.others) == (number, [])


@pytest.mark.parametrize(
    ("bot", "text"),
    [
        (MOSCOW, "где мой заказ 89161234567?"),
        (MOSCOW, "мой номер заказа 9161234567"),
        (MOSCOW, "заказ №8-916-123-45-67"),
        (MOSCOW, "№ 9161234567"),
        (MOSCOW, "артикул: 495-123-45-67"),
        (MOSCOW, "ИНН 9161234567"),
        (MOSCOW, "нужен чехол для телефона, артикул 9161234567"),
        (MOSCOW, "есть AB-9161234567?"),
        (MOSCOW, "а 4951234567 у вас в наличии?"),
        (MOSCOW, "штрихкод 4601234567890"),
        (MOSCOW, "9 161 234 567 руб"),
        (MOSCOW, "где-то 95000-99000"),
        (MOSCOW, "с 01.03.2026 по 15.03.2026, 2026-03-09 22:30"),
        (MOSCOW, "4276 1234 5678 9012"),
        (MOSCOW, "https://shop.example/item/89161234567"),
        (MOSCOW, "это ваш телефон +7 495 123-45-67?"),
        (MOSCOW, "не отвечает 8 800 555-35-35"),
        (MOSCOW, "тел 123-45-67"),
        (SAO_PAULO, "meu celular é 91234-5678"),
        (PORTUGUESE, "meu celular é 91234-5678"),
        (SAO_PAULO, "CPF 119.123.456-78"),
        (SAO_PAULO, "meu número do pedido é 11912345678"),
        (SAO_PAULO, "R$ 1.132.345.678"),
        (LISBON, "NIF 212345678"),
        (ENGLISH, "Where is order #2025550143?"),
        (ENGLISH, "my order number is 202-555-0143"),
        (ENGLISH, "is 2025550143 still in stock?"),
        (ENGLISH, "the server is 202.55.50.143"),
    ],
)
def test_other_numbers_are_not_phones(bot, text):
    assert not typed(bot, text)


def test_a_bare_number_is_what_the_last_message_asked_for():
    assert not typed(MOSCOW, "89161234567", after="Проверю. Назовите номер заказа.")
    assert typed(MOSCOW, "4951234567", after="Оставьте телефон, и мы уточним заказ.").phone == "+74951234567"
    assert typed(MOSCOW, "8 916 123-45-67", after="Цена 4500 рублей. Оформляем?").phone == "+79161234567"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("пишите на Ivan.Petrov+shop@Example.COM.", "ivan.petrov+shop@example.com"),
        ("<ana@exemplo.com.br>, obrigada", "ana@exemplo.com.br"),
        ("почта:ivan@пример.рф", "ivan@пример.рф"),
        ("ask @ivan_petrov", ""),
        ("git@example.com:shop/site.git", ""),
        ("https://user@example.com", ""),
        ("see logo@2x.png", ""),
        ("is your email sales@example.com?", ""),
        ("a..b@example.com", ""),
    ],
)
def test_email_addresses(text, address):
    assert typed(ENGLISH, text).email == address


def test_a_claimed_contact_must_be_in_the_persons_words():
    said = ["Я Пётр, заказ 9161234500", "8 (900) 000-00-00, Petr@Example.com"]
    assert given_phone(MOSCOW, "+7 900 000 00 00", said) == "+79000000000"
    assert given_phone(ENGLISH, "+79000000000", ["8 (900) 000-00-00"]) == "+79000000000"
    assert given_phone(MOSCOW, "+79000000001", said) == ""
    assert given_phone(MOSCOW, "9161234500", said) == ""
    assert given_email("petr@example.com", said) == "petr@example.com"
    assert given_email("etr@example.com", said) == ""
    assert given_name("Петр Сидоров", said) == "Петр"


def test_contact_cards():
    assert shared_contact(MOSCOW, "5511912345678", "Ana", own=True).phone == "+5511912345678"
    someone_else = shared_contact(MOSCOW, "8 916 123-45-67", "Брат", own=False)
    assert (someone_else.phone, someone_else.name, someone_else.others) == ("", "", ["+79161234567 Брат"])
    assert not shared_contact(MOSCOW, "911", "911", own=False)


@given(st.integers(9_000_000_000, 9_999_999_999), st.sampled_from([0, 1, 2]))
def test_every_format_of_a_number_normalises_alike(national, style):
    written = phonenumbers.format_number(phonenumbers.parse(f"+7{national}"), style)
    assert typed(MOSCOW, f"Добрый день, {written}, спасибо").phone == f"+7{national}"


@given(st.text(alphabet="0123456789 +-().,@#№xтел\n٣", max_size=60))
def test_whatever_is_found_is_a_valid_number(text):
    phone = typed(MOSCOW, text).phone
    assert not phone or phonenumbers.is_valid_number(phonenumbers.parse(phone))
