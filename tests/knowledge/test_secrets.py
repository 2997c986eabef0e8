import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.text.secrets import redact, secret_kinds
from tests.knowledge.support import finish

FILLER = "a1B2c3D4e5F6g7H8i9J0"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("the key {} works", f"sk-proj-{FILLER}"),
        ("push with {}", f"ghp_{FILLER}{FILLER}"),
        ("bot {}", f"1234567890:AA{FILLER}{FILLER}"),
        ("{}", "AKIA" + "ABCDEFGH12345678"),
        ("postgres://app:{}@db/app", "p@ss"),
        ("redis://:{}@cache", "sesame"),
        ("DB_PASSWORD={}", "sesame"),
        ("DB_PASSWORD_PROD={}", "sesame"),
        ("DB_PASS={}", "hunter22"),
        ("STRIPE_KEY={}", FILLER),
        ("the key is {}", "a8f5f167" * 4),
        ("token={}", "abcdefghijklmnopqrstuvwx"),
        ("the password is {}", "$ecret123"),
        ("mysql -u root -p{}", "S3cret99"),
        ('"api_key": "{}"', FILLER),
        ("AWS_SECRET_ACCESS_KEY={}", f"{FILLER}/{FILLER}"),
        ("The password for staging is {}.", "hunter2"),
        ("log in with password {}", "Tr0ub4dor&3"),
        ("пароль от базы: {}", "Qwerty123"),
        ("a senha é {}", "segredo2024"),
        ("Authorization: Bearer {}", FILLER),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_a_credential_is_found_and_kept_out_of_suggestions(files, template, secret):
    text = template.format(secret)

    assert secret_kinds(text)
    proposal = finish(files, f"We decided to use the managed database, {text}")
    assert proposal.suggestions
    assert secret not in proposal.model_dump_json()


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed with Argon2id. Passwords: bcrypt. Token: HS256.",
        "The token is short-lived, and the secret is in Vault.",
        "Set password=${DB_PASSWORD}, api_key=<your key>, token = os.environ['TOKEN2']",
        "postgres://user:password@localhost/db and https://example.invalid:8443/a@b",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b; see task-0123456789abcdef0123.",
        "The refresh token is 30-day, the password 12-character. Первичный ключ — UUIDv7.",
        "Set password_hasher=argon, cache_key=user_profile_v2 and PRIMARY_KEY=id. The password is mandatory.",
        "Ключ кеша: user:42:profile. Use a token bucket: 100req/min. Run mysql -u root -p$DB_PASSWORD",
        "Supersedes: dec-20260312-rotate-the-token-3fa2b1",
        "Basic authentication/authorization is off; the secret is in config/prod2.yaml",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert (secret_kinds(text), redact(text)) == ([], text)


def test_a_password_that_is_a_plain_word_is_removed_but_refuses_no_record():
    text = "The password is swordfish."

    assert (secret_kinds(text), redact(text)) == ([], "The password is [secret removed].")


@given(st.text(max_size=30), st.text(max_size=30))
def test_a_token_is_removed_whatever_surrounds_it(before, after):
    assert FILLER not in redact(f"{before} ghp_{FILLER} {after}")
