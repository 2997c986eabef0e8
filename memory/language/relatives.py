"""Words for the people and animals around a person, each under one English name."""

from memory.language.words import plain, word_set, words

_PEOPLE = {
    "mother": "mom mum мама мамы маме маму мамой мать матери mãe mamãe",
    "father": "dad папа папы папе папу папой отец отца отцу отцом pai papai",
    "parents": "родители родителей родителям",
    "brother": "брат брата брату братом брате irmão",
    "sister": "сестра сестры сестре сестру сестрой irmã",
    "wife": "жена жены жене жену женой супруга супруге esposa",
    "husband": "муж мужа мужу мужем супруг marido esposo",
    "son": "сын сына сыну сыном filho",
    "daughter": "дочь дочери дочерью дочка дочки дочке дочку дочкой filha",
    "child": "children kid kids ребенок ребенка ребенку дети детей детям filhos criança",
    "grandmother": "grandma бабушка бабушки бабушке бабушку vovó",
    "grandfather": "grandpa дедушка дедушки дедушке дед",
    "aunt": "тетя тети тете tia",
    "uncle": "дядя дяди дяде tio",
    "cousin": "prima primo",
    "partner": "girlfriend boyfriend fiancé fiancée девушка девушки парень парня namorado namorada noivo noiva",
    "friend": "друг друга другу подруга подруги подруге amigo amiga",
    "colleague": "coworker коллега коллеги коллеге colega",
    "boss": "начальник начальника начальница chefe",
    "neighbour": "neighbor сосед соседа соседка соседки соседей vizinho vizinha",
}
_ANIMALS = {
    "cat": "kitten кот кота коту котом кошка кошки кошке кошку котенок котенка gato gata gatinho gatinha"
    " cats gatos gatas",
    "dog": "puppy собака собаки собаке собаку собакой пес пса щенок щенка cachorro cachorra cão cadela"
    " dogs cachorros cães",
}
_ALL = _PEOPLE | _ANIMALS
_BY_WORD = {word: name for name, forms in _ALL.items() for word in [name, *plain(forms).split()]}
PEOPLE = frozenset(_PEOPLE)
LONGEST_SUBJECT = 60
_THE_WRITER = word_set(
    "user person customer client writer speaker author self myself me i none null "
    "я пользователь клиент автор eu usuário usuária cliente yo користувач"
)
_WHOSE = word_set("the my user's customer's мой моя мои мій meu minha meus minhas mi mis")


def subject_named(about: str) -> str:
    """Whom a model's `about` means: no one for the writer, a listed relative in English, anyone else as given."""
    named = [word for word in words(about) if word not in _WHOSE]
    if not named or (len(named) == 1 and named[0] in _THE_WRITER):
        return ""
    listed = relative_named(named[0]) if len(named) == 1 else None
    given = " ".join(word for word in about.replace(".", " ").lower().split() if plain(word) not in _WHOSE)
    return listed or given[:LONGEST_SUBJECT].strip()


def relative_named(word: str) -> str | None:
    """`word` is in plain form."""
    return _BY_WORD.get(word.removesuffix("'s"))


def relatives_in(text: str) -> list[str]:
    return [name for word in words(text) if (name := relative_named(word))]


def words_for_relative(subject: str) -> str:
    return f"{subject} {_ALL.get(subject, '')}"
