"""How a sentence uses a value: whose it is, and whether it is asserted at all. Small models get both wrong."""

import re
from dataclasses import dataclass

from memory.language.relatives import PEOPLE, relative_named
from memory.language.words import NEGATIONS, plain, word_set, words

_CLAUSE_END = re.compile(r"[,;:()](?!\d)| [-–—] (?=я |i |eu )| (?:but|so|но|а|mas|entao) |(?= (?:and i|и я|e eu)\b)")
_MINE = word_set(
    "мой моя мое мои моего моей моему мою моих моим наш наша нашего нашей my our meu minha meus minhas nosso nossa"
)
_ME = word_set(
    "я мы меня мне нас сам сама i i'm i've i'd i'll im we we're we've me eu sou tenho moro estou somos temos moramos"
)
_THE_PERSON = word_set("user person self myself speaker пользователь usuario")
_THEM = word_set("он она него нее ему ей he she he's she's his her ele ela dele dela")
_THIRD_PERSON_VERBS = word_set("живет работает учится любит увлекается mora trabalha estuda gosta adora")
_UNREAL = re.compile(
    r"\b(?:если бы?|будь я|может быть|когда-нибудь|мечтаю|представь(?:те)?|допустим|переведи(?:те)?|притворись"
    r"|if i (?:was|were|had|lived|ever)|i wish|maybe|some ?day|dream of|imagine|suppose|pretend|translate"
    r"|se eu \w+sse|se eu for|talvez|quem dera|sonho em|imagina|suponha|finja|traduz[ai]?)\b"
)
_SOMEONE_ELSES_WORDS = re.compile(
    r"\b(?:напиши(?:те)?|пишет|написала?|сказала?|говорит|write|wrote|writes|said|says|escrev[ae]u?|disse|diz)\b"
    r"[^:«\"“]*[:«\"“]"
)
_WISH = re.compile(
    r"\b(?:нуж(?:ен|на|но|ны)|хочу|хотела?|ищу|посоветуй(?:те)?|покажи(?:те)?|планирую"
    r"|need|want|looking for|would like|i'd like|recommend|show me|thinking (?:of|about)"
    r"|preciso|quero|queria|procuro|gostaria|mostr[ae]|pensando em)\b"
)
_OVER = re.compile(
    r"\b(?:больше не|больше нет|уже не|раньше|продала?|бросила?|уволил(?:ся|ась)|умер(?:ла)?"
    r"|no longer|any ?more|used to|sold|quit|gave up|died|passed away"
    r"|nao \w+ mais|ja nao|morava|trabalhava|vendi|larguei|parei de|morreu)\b"
)
_FOR_NOW = re.compile(r"\b(?:сегодня|вчера|сейчас|today|tonight|yesterday|right now|hoje|ontem|agora)\b")
_WORKS_AT = re.compile(r"\b(?:работа\w+ (?:в|на)|work\w* (?:at|for)|(?:i'm|am) at|trabalh\w+ (?:n[oa]|para [oa])) $")
_LEADS_TO_A_JOB = re.compile(
    r"^\W*(?:i |eu |an? )?$|\b(?:я|теперь|сейчас|работ\w+|професси\w+|должность|стала?|устроил\w+|тружусь"
    r"|i'm|im|am|is|as|now|work\w*|job|became|been|sou|como|agora|virei|trabalh\w+|atuo|profissao)\b"
)
_ABOUT_A_THING = re.compile(r"\W*(?:the|it|it's|this|that|that's|there|это|этот|эта|тут|там|o|a|isso|ess[ea]|est[ea]) ")
_STILL = re.compile(r"\b(?:теперь|сейчас|now|these days|agora|and|и)\b")
_NONE_OF_IT = re.compile(r"\b(?:have|has|got|i'm) no\b|\S (?:нет|нету)\b")


def means_the_person(about: str) -> bool:
    return not about or not (_ME | _THE_PERSON).isdisjoint(words(about))


@dataclass(frozen=True)
class Mention:
    """A value in its place. All four texts are in plain form."""

    earlier: str  # the sentence before the value's clause
    before: str  # the clause before the value
    after: str  # the clause from the value on
    later: str  # the sentence after the clause

    @classmethod
    def at(cls, sentence: str, position: int) -> "Mention":
        head, tail = plain(sentence[:position]), plain(sentence[position:])
        start = max((match.end() for match in _CLAUSE_END.finditer(head)), default=0)
        end = next((match.start() for match in _CLAUSE_END.finditer(tail)), len(tail))
        return cls(head[:start], head[start:], tail[:end], tail[end:])

    @property
    def clause(self) -> str:
        return self.before + self.after

    @property
    def is_possessed(self) -> bool:
        """ "Food for my cat Tom?" asks one thing and states another."""
        return not _MINE.isdisjoint(words(self.before)[-3:] + words(self.after)[:1])

    @property
    def is_personal(self) -> bool:
        return not (_ME | _MINE).isdisjoint(words(self.earlier + self.clause))

    @property
    def is_about_self(self) -> bool:
        return not _ME.isdisjoint(words(self.before)) and self.owner("") == ""

    @property
    def is_unreal(self) -> bool:
        lead = self.earlier + self.before
        return bool(_SOMEONE_ELSES_WORDS.search(lead) or (_UNREAL.search(lead) and not self.is_possessed))

    @property
    def is_asked(self) -> bool:
        if self.is_possessed or "?" not in self.after + self.later:
            return False
        is_tag_question = len(words(self.later)) == 1 and not self.is_personal  # "..., right?"
        return "?" in self.after or is_tag_question

    @property
    def is_wished(self) -> bool:
        return bool(_WISH.search(self.before)) and not self.is_possessed

    @property
    def is_passing(self) -> bool:
        return bool(_FOR_NOW.search(self.clause))

    @property
    def is_workplace(self) -> bool:
        return bool(_WORKS_AT.search(self.before))

    @property
    def can_be_a_job(self) -> bool:
        return bool(_LEADS_TO_A_JOB.search(self.before))

    @property
    def is_about_a_thing(self) -> bool:
        """As in "the link is broken"."""
        return bool(_ABOUT_A_THING.match(self.clause)) and (_ME | _MINE).isdisjoint(words(self.clause))

    @property
    def is_negated(self) -> bool:
        negated = not NEGATIONS.isdisjoint(set(words(self.before)) - {"нет"}) or bool(_NONE_OF_IT.search(self.clause))
        return negated and not self.is_possessed

    @property
    def is_over(self) -> bool:
        """Only within the value's own part of "I sold the car and took up rowing"."""
        return bool(_OVER.search(_STILL.split(self.before)[-1] + _STILL.split(self.after)[0]))

    def owner(self, last_mentioned: str) -> str | None:
        """Empty for the person, a relative's English name, or None for a "he" whom nobody has named."""
        said = words(self.before)
        if "мы" in said or "we" in said:
            return ""
        for position, word in reversed(list(enumerate(said))):
            if word in _ME:
                return ""
            if (relative := relative_named(word)) in PEOPLE:
                return relative
            if word in _THEM or (word in _THIRD_PERSON_VERBS and position == 0):
                return last_mentioned or None
        return ""
