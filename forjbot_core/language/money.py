"""The words and signs that stand around amounts in Russian, Portuguese and English. Patterns ignore case."""

import re

# A currency's signs, which may stand before the number, and its names, which only follow it.
_CURRENCIES = {
    "BRL": (r"R\$|BRL", r"reais|reals|реал(?:а|ы|ов|ах|ам|ами)?"),
    "RUB": (r"₽|RU[BR]", r"руб(?:л[а-я]{1,3})?|ro?ubles?|rublos?"),
    "USD": (r"(?:US?)?\$|USD", r"доллар[а-я]{0,3}|долл|dollars?|d[oó]lar(?:es)?"),
    "EUR": (r"€|EUR", r"евро|euros?"),
    "GBP": (r"£|GBP", r"pounds? sterling"),
    "KZT": (r"₸|KZT", r"тенге|tenge"),
    "UAH": (r"₴|UAH", r"грн|грив[а-я]{2,4}|hryvnias?"),
    "BYN": (r"BYN", r"бел(?:\.|орусских) ?руб[а-я]{0,4}"),
    "CNY": (r"¥|CNY", r"юан[а-я]{1,3}|yuans?"),
}
_ONLY_AFTER_A_NUMBER = {"р": "RUB", "real": "BRL"}
_SCALES = {
    10**3: r"тыс(?:яч[а-я]{0,3}|\.)?|т\.(?= ?р)|thousand|mil|(?<=\d)(?-i:[kк])",
    10**6: r"млн\.?|миллион[а-я]{0,3}|millions?|milh(?:ão|ao|ões|oes)",
    10**9: r"млрд\.?|миллиард[а-я]{0,3}|billions?|bilh(?:ão|ao|ões|oes)",
}
_COUNTS = {
    2: "два две двух двое пара пару оба обе two both pair dois duas ambos ambas par",
    3: "три трёх трех трое three três tres",
    4: "четыре четырёх четырех four quatro",
    5: "пять пяти five cinco",
    6: "шесть шести six seis",
    7: "семь семи seven sete",
    8: "восемь восьми eight oito",
    9: "девять девяти nine nove",
    10: "десять десяти десяток ten dez",
    12: "двенадцать дюжина дюжину twelve dozen doze dúzia",
}
_COUNT_OF = {word: count for count, words in _COUNTS.items() for word in words.split()}

NO_LETTER_BEFORE = r"(?<![^\W\d_])"
NO_LETTER_AFTER = r"(?![^\W\d_])"
SIGN = "|".join(signs for signs, _ in _CURRENCIES.values())
_NAME = "|".join(names for _, names in _CURRENCIES.values())
CURRENCY = "|".join([SIGN, _NAME, *_ONLY_AFTER_A_NUMBER])
NAMES_A_CURRENCY = re.compile(f"{NO_LETTER_BEFORE}(?:{SIGN}|{_NAME}|р){NO_LETTER_AFTER}", re.IGNORECASE)
SCALE = "|".join(_SCALES.values())
CENTS = r"коп(?:е[а-я]{2,3})?|centavos?|cents?|kopecks?"
PERCENT = r"%|процент[а-я]{0,3}|per ?cent|por cento"
# What describes a thing. Case tells volts from the preposition "в".
SPECIFICATION = (
    r"(?-i:[ВVАAW]|(?<=\d)[вvw])|к?вт|ватт[а-я]{0,2}|вольт[а-я]{0,2}|kw|watts?|volts?|[мm]?(?:а·?ч|ah)|[мс]м|[mc]m"
    r"|об|rpm|н·?м|nm|дж|бар|bar|psi|[кмг]?гц|[kmg]?hz|дб|db|[мгт]б|[mgt]b|мл|ml|°[cfс]?|градус[а-я]{0,2}|уд"
)
# What a price may be multiplied or divided by.
QUANTITY = (
    r"шт(?:ук[а-я]?)?|к?[гм]|л|(?:кило|милли|санти)?(?:метр|грамм|литр)[а-я]{0,3}|дн(?:я|ей)|день|суток|час(?:а|ов)?|ч"
    r"|мин(?:ут[а-я]?)?|мес(?:яц[а-я]{0,2})?|лет|год[а-я]{0,2}|(?:товар|позици|модел|наименовани|оборот)[а-я]{1,3}"
    r"|k?[gm]|l|h|min|lbs?|pcs|(?:piece|unit|item|product|model|day|hour|minute|month|year|gram|mile)s?"
    r"|(?:kilo)?met(?:er|re|ro)s?|lit(?:er|re|ro)s?|(?:unidade|peça|produto|modelo|dia|hora|minuto|ano|grama)s?"
    r"|itens|meses|vezes|parcelas"
)
RANGE_WORD = r"до|to|a|até"
CODE_LABELS = frozenset(["SKU", "ID", "REF", "АРТ", "КОД"])

PRICE_WORD = re.compile(
    r"\b(?:цен[аыуе]|сто(?:ит|ят|ить|имость)|итого|сумм[аыуе]|prices?|priced|costs?|total|pre[çc]os?|custam?|valor)\b",
    re.IGNORECASE,
)
NOT_A_PRICE_LABEL = re.compile(
    r"\b(?:артикул|код|остаток|наличие|кол-во|количество|размер|срок|вес|шт|sku|id|code|stock|qty|quantity|size|weight"
    r"|c[oó]digo|estoque|quantidade|tamanho|prazo|peso)\b",
    re.IGNORECASE,
)
ROUGHLY = re.compile(
    r"(?:\b(?:около|примерно|почти|порядка|about|around|roughly|approximately|almost|nearly|cerca de|quase"
    r"|aproximadamente)|[~≈]) *\Z",
    re.IGNORECASE,
)
SUBTRACTION = re.compile(
    r"[=−]|\b(?:итог|оста[нё]|сдач|разниц|доплат|хват|скидк|минус|выч[еи]т|дешевле|дороже|total|left|remain|change|differ"
    r"|minus|less|more|cheaper|short|discount|sobra|resta|troco|falta|menos|mais|diferen|desconto)",
    re.IGNORECASE,
)
IN_A_YEAR = re.compile(r"\b(?:в|с|на|in|for|of|since|em|de|desde) \Z", re.IGNORECASE)
_MENTION = re.compile(rf"{NO_LETTER_BEFORE}(?:{SIGN}|{_NAME}|(?<=[,(] )р|(?<=\()р){NO_LETTER_AFTER}", re.IGNORECASE)
_SPELLINGS = {code: re.compile("|".join(forms), re.IGNORECASE) for code, forms in _CURRENCIES.items()}


def currency_code(written: str) -> str:
    """The ISO code of what `CURRENCY` matched."""
    codes = (code for code, spelling in _SPELLINGS.items() if spelling.fullmatch(written))
    return next(codes, _ONLY_AFTER_A_NUMBER.get(written.lower(), ""))


def sole_currency(text: str) -> str:
    """Empty if the text names none, or several."""
    codes = {currency_code(written) for written in _MENTION.findall(text)}
    return codes.pop() if len(codes) == 1 else ""


def scale_of(written: str) -> int:
    """The factor of what `SCALE` matched."""
    return next((scale for scale in (10**9, 10**6) if re.fullmatch(_SCALES[scale], written, re.IGNORECASE)), 10**3)


def counts_in_words(text: str) -> list[int]:
    return [_COUNT_OF[word] for word in re.findall(r"\w+", text.lower()) if word in _COUNT_OF]
