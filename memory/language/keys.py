"""The stable English keys of facts, and the other names that models give them."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from memory.language.words import plain, word_set, words

NOTE = "note"
EVENT = "event"
OTHER = "other"
INSTRUCTION = "instruction"
STANDING_IMPORTANCE = 4
# Forgetting one of these harms or annoys a person, so nothing pushes them out of the profile.
VITAL_KEYS = ("allergy", INSTRUCTION, "diet")


class Names(Enum):
    """What kind of name a key's values hold."""

    NONE = auto()
    THING = auto()
    COMPANION = auto()  # a relative's or a pet's, beside the word for them
    PERSON = auto()
    PLACE = auto()
    FIRM = auto()


@dataclass(frozen=True)
class KeySpec:
    category: str
    importance: int
    single: bool = False  # a new value supersedes the old one
    asked_as: str = ""  # words that a question about it would use
    aliases: str = ""
    names: Names = Names.NONE
    shape: str = ""  # a pattern; a value without it is doubted

    @property
    def stated_as(self) -> frozenset[str]:
        return word_set(self.asked_as)


KEYS = {
    "name": KeySpec(
        "identity", 5, True, "name имя зовут nome chamo", "first_name full_name nickname preferred_name имя nome"
    ),
    "age": KeySpec("identity", 3, True, "age old возраст лет idade anos", "возраст idade"),
    "birthday": KeySpec(
        "dates",
        4,
        True,
        "birthday born рождения родился aniversário nascimento",
        "birth_date birthdate date_of_birth dob день_рождения дата_рождения aniversario",
    ),
    "city": KeySpec(
        "location",
        4,
        True,
        "city live город живу живет cidade moro mora",
        "location residence lives_in live_in home town moved_to place_of_residence город место_жительства cidade",
    ),
    "country": KeySpec("location", 3, True, "country live страна живу país moro", "страна pais"),
    "hometown": KeySpec("location", 3, True, "hometown born родом родился nasci natal", "birthplace origin home_town"),
    "address": KeySpec("location", 3, True, "address адрес endereço", "delivery_address адрес endereco"),
    "phone": KeySpec("contact", 3, True, "phone телефон telefone", "phone_number mobile телефон telefone"),
    "email": KeySpec("contact", 3, True, "email почта", "e_mail email_address почта"),
    "job": KeySpec(
        "work",
        4,
        True,
        "job work profession работа работаю профессия trabalho profissão",
        "occupation profession work role position job_title career работа профессия должность profissao trabalho",
    ),
    "employer": KeySpec(
        "work",
        4,
        True,
        "employer company work компания работа работаю empresa trabalho",
        "company workplace works_at компания место_работы empresa",
    ),
    "tool": KeySpec(
        "work", 3, False, "tool software program программа ferramenta programa", "software technology skill программа"
    ),
    "education": KeySpec(
        "work", 3, False, "study education учусь образование estudo formação", "study school university degree учеба"
    ),
    "language": KeySpec("identity", 3, False, "language speak язык говорю idioma língua falo", "speaks язык idioma"),
    "family": KeySpec(
        "family",
        4,
        False,
        "family children семья дети família filhos",
        "relative relationship family_member child children kid spouse sibling parent семья familia",
    ),
    "pet": KeySpec(
        "pets",
        4,
        False,
        "pet animal питомец животные estimação",
        "animal pet_name cat dog cat_name dog_name питомец кот кошка собака gato cachorro animal_de_estimacao",
    ),
    "hobby": KeySpec(
        "interests",
        3,
        False,
        "hobby leisure хобби увлечение увлекаюсь passatempo lazer",
        "hobbies interest sport activity хобби увлечение passatempo",
    ),
    "likes": KeySpec(
        "preferences", 3, False, "like love prefer люблю нравится gosto prefiro", "like preference prefers loves"
    ),
    "dislikes": KeySpec("preferences", 3, False, "dislike hate люблю ненавижу odeio gosto", "dislike hates"),
    "diet": KeySpec("health", 4, False, "diet eat food диета еда ем dieta comida comer", "диета dieta"),
    "allergy": KeySpec(
        "health", 5, False, "allergy allergic аллергия alergia", "allergies allergic_to аллергия alergia"
    ),
    "health": KeySpec(
        "health", 4, False, "health illness здоровье болезнь saúde doença", "condition illness здоровье saude"
    ),
    "owns": KeySpec(
        "belongings", 3, False, "own car drive машина carro", "own possession car vehicle device машина carro"
    ),
    EVENT: KeySpec(
        "dates",
        4,
        False,
        "date plan event дата планы событие data planos evento",
        "date important_date appointment plan deadline trip meeting anniversary событие дата evento data",
    ),
    "size": KeySpec("sizes", 4, False, "size wear размер ношу tamanho calço visto", "sizes размер tamanho"),
    "contact": KeySpec(
        "contact",
        4,
        False,
        "contact call text связь звонить писать пишите contato ligar",
        "contact_method contact_preference preferred_contact связь contato",
    ),
    "payment": KeySpec(
        "preferences",
        4,
        False,
        "payment pay оплата плачу pagamento pago",
        "payment_method payment_preference оплата pagamento",
    ),
    INSTRUCTION: KeySpec(
        "instructions", 5, False, "always never всегда никогда sempre nunca", "standing_instruction инструкция"
    ),
    NOTE: KeySpec("notes", 5),
    OTHER: KeySpec("other", 2, aliases="fact info misc"),
}
_NAMES = {
    Names.PERSON: "name",
    Names.COMPANION: "family pet",
    Names.PLACE: "city country hometown address",
    Names.FIRM: "employer",
    Names.THING: "owns tool education",
}
_SHAPES = {"name": r"^\D*$", "age": r"\d", "birthday": r"\d", "phone": r"(?:\d\D{0,2}){7}", "email": r"\S@\S"}
KEYS |= {key: replace(KEYS[key], names=kind) for kind, keys in _NAMES.items() for key in keys.split()}
KEYS |= {key: replace(KEYS[key], shape=shape) for key, shape in _SHAPES.items()}
_BY_ALIAS = {alias: key for key, spec in KEYS.items() for alias in [key, *plain(spec.aliases).split()]}
_PREFIXES = {"user", "user's", "users", "my", "current", "new", "has", "person", "personal"}


def spec_of(key: str) -> KeySpec:
    if key.endswith("_size"):
        return replace(KEYS["size"], single=True)
    is_favourite = key.startswith(("favorite_", "favourite_"))
    return KEYS.get(key) or KeySpec("preferences" if is_favourite else OTHER, 3, is_favourite, key.replace("_", " "))


def slug(key: str) -> str:
    return "_".join(words(key))


def known_key(key: str) -> str | None:
    """The catalogue's key for a name such as `Occupation`, `user_city` or `pets`."""
    parts = words(key)
    while len(parts) > 1 and parts[0] in _PREFIXES:
        del parts[0]
    name = "_".join(parts)
    return _BY_ALIAS.get(name) or _BY_ALIAS.get(name.removesuffix("s"))
