"""Worked examples for the two readings. Small models seldom use a key that no example shows."""

from memory.extraction.reply import REMARK, REQUEST, Claim


def _request(quote: str) -> Claim:
    return Claim(REQUEST, "", quote)


def _remark(quote: str) -> Claim:
    return Claim(REMARK, "", quote)


# A small context gets only the leading ones of each list.
FIRST_READINGS: list[tuple[list[str], list[Claim]]] = [
    (
        ["Нужен стул для сестры, она живёт в Твери", "А я крановщик в Севмаше", "Через неделю переезд, успеете?"],
        [
            _request("Нужен стул"),
            Claim("city", "Тверь", "она живёт в Твери", about="сестра"),
            Claim("job", "крановщик", "я крановщик"),
            Claim("employer", "Севмаш", "в Севмаше"),
            Claim("event", "переезд через неделю", "Через неделю переезд"),
        ],
    ),
    (
        ["cade minha encomenda?? vcs enviam pra Natal?"],
        [_request("cade minha encomenda"), _request("enviam pra Natal")],
    ),
    (
        [
            "need a cage for my parrot Kiwi, my nephew is allergic to feathers",
            "btw i sold the scooter. dont send faxes",
        ],
        [
            _request("need a cage"),
            Claim("pet", "parrot Kiwi", "my parrot Kiwi"),
            Claim("allergy", "feathers", "my nephew is allergic to feathers", about="nephew"),
            Claim("owns", "scooter", "i sold the scooter", ended=True),
            Claim("contact", "no faxes", "dont send faxes"),
        ],
    ),
    (
        [
            "Não como glúten, preciso de uma forma",
            "É para a minha filha Lia, ela é dentista",
            "Trabalho na Copel",
            "Larguei o surfe e me mudei pra Maringá",
        ],
        [
            Claim("diet", "não como glúten", "Não como glúten"),
            _request("preciso de uma forma"),
            Claim("family", "filha Lia", "minha filha Lia"),
            Claim("job", "dentista", "ela é dentista", about="filha"),
            Claim("employer", "Copel", "Trabalho na Copel"),
            Claim("hobby", "surfe", "Larguei o surfe", ended=True),
            Claim("city", "Maringá", "me mudei pra Maringá"),
        ],
    ),
    (
        [
            "Это Зоя, мне 58. Люблю вязать, посоветуйте пряжу",
            "Ой, мы же перебрались в Орёл, никак не запомню. У меня хомяк Пух, а попугая больше нет",
            "На пыльцу у меня аллергия, и сахар не ем. Мой номер 8 812 000-00-00",
        ],
        [
            Claim("name", "Зоя", "Это Зоя"),
            Claim("age", "58", "мне 58"),
            Claim("hobby", "вязать", "Люблю вязать"),
            _request("посоветуйте пряжу"),
            Claim("city", "Орёл", "перебрались в Орёл"),
            Claim("pet", "хомяк Пух", "хомяк Пух"),
            Claim("pet", "попугай", "попугая больше нет", ended=True),
            Claim("allergy", "пыльца", "На пыльцу у меня аллергия"),
            Claim("diet", "не ем сахар", "сахар не ем"),
            Claim("phone", "8 812 000-00-00", "8 812 000-00-00"),
        ],
    ),
    (
        ["app keeps crashing, i want a refund", "if i had a yacht lol", "(asked: Which order?) 77310"],
        [_remark("app keeps crashing"), _request("i want a refund"), _remark("if i had a yacht"), _remark("77310")],
    ),
    (
        [
            "tem luva? uso G. só pago em dinheiro",
            "responde sempre sem emoji",
            "tenho asma, adoro goiabada. manda pra zeca@example.org",
            "(asked: Com quem falo?) Zeca",
        ],
        [
            Claim("size", "luva G", "uso G"),
            Claim("payment", "dinheiro", "só pago em dinheiro"),
            Claim("instruction", "sem emoji", "responde sempre sem emoji"),
            Claim("health", "asma", "tenho asma"),
            Claim("likes", "goiabada", "adoro goiabada"),
            Claim("email", "zeca@example.org", "zeca@example.org"),
            Claim("name", "Zeca", "Zeca"),
        ],
    ),
    (
        [
            "We left Oslo and just settled in Bergen",
            "will it fit my Volvo? I'm a clerk at Telia and do it all in Excel",
            "I have an exam on Monday. My aunt is a baker, she hates plastic",
        ],
        [
            Claim("city", "Bergen", "settled in Bergen"),
            Claim("owns", "Volvo", "my Volvo"),
            Claim("job", "clerk", "I'm a clerk"),
            Claim("employer", "Telia", "at Telia"),
            Claim("tool", "Excel", "do it all in Excel"),
            Claim("event", "exam on Monday", "exam on Monday"),
            Claim("job", "baker", "My aunt is a baker", about="aunt"),
            Claim("dislikes", "plastic", "she hates plastic", about="aunt"),
        ],
    ),
]

# Each claim with whether the messages state it.
SECOND_READINGS: list[tuple[list[str], dict[Claim, bool]]] = [
    (
        ["se eu fosse piloto comprava. serve na minha Vespa?", "não tenho peixe não, e larguei o judô. quero um boné"],
        {
            Claim("job", "piloto", ""): False,
            Claim("owns", "Vespa", ""): True,
            Claim("pet", "peixe", ""): False,
            Claim("hobby", "judô", "", ended=True): True,
            Claim("hobby", "boné", ""): False,
        },
    ),
    (
        ["В Сочи отправите? Шерсть мне нельзя, аллергия", "Ищу ноты сватье, она учитель", "Она в Уфе живёт"],
        {
            Claim("city", "Сочи", ""): False,
            Claim("allergy", "шерсть", ""): True,
            Claim("job", "учитель", "", about="сватья"): True,
            Claim("city", "Уфа", ""): False,
        },
    ),
    (
        ["The box came crushed. Where is the receipt?", "don't post letters, fax me. my niece loves tulips"],
        {
            Claim("contact", "fax", ""): True,
            Claim("instruction", "where is the receipt", ""): False,
            Claim("likes", "tulips", "", about="niece"): True,
        },
    ),
    (
        ["Лук я не ем, и нужна гарнитура", "В среду операция"],
        {
            Claim("diet", "не ем лук", ""): True,
            Claim("job", "гарнитура", ""): False,
            Claim("event", "операция в среду", ""): True,
        },
    ),
    (
        ["Darwin kept pigeons, didn't he?", "I ride a Ducati to the office"],
        {
            Claim("pet", "pigeons", "", about="Darwin"): False,
            Claim("owns", "Ducati", ""): True,
            Claim("owns", "Ducati", "", about="office"): False,
        },
    ),
    (["Tenho uma calopsita e sou pedreiro"], {Claim("pet", "calopsita", ""): True, Claim("job", "pedreiro", ""): True}),
]
