"""One step of extraction: read a batch of a person's messages, and record the facts in it."""

from django.db.models import F, Q

from forjbot_core.inference.chat import ChatError
from forjbot_core.models import EndUser
from memory.extraction.prompt import SCHEMA, answer_line, extraction_prompt
from memory.extraction.reply import Claim, read_claims
from memory.extraction.verify import verify_claims
from memory.facts.record import record_statements
from memory.language.words import is_small_talk, one_line, sentences, words
from memory.model_calls import BackgroundModel, fitting_count, split_to_fit
from memory.models import Message, Role

BATCH = 16
_SHORT_ANSWER_WORDS = 4
_LONGEST_QUESTION = 120
_MOST_COUNTED_FAILURES = 1000


class Extraction:
    """The model sees the person's own messages and nothing that memory or documents put into the bot's replies."""

    def __init__(self, person: EndUser) -> None:
        self.person = person
        self.unread = person.messages.filter(awaits_extraction=True)
        self.batch: list[Message] = []
        self.claims: list[Claim] = []

    def ask(self, model: BackgroundModel, attempts: int) -> None:
        room = model.room_beside(extraction_prompt([], model.context_tokens))
        messages = self._next_messages()
        lines = [self._line(message) for message in messages]
        count = fitting_count(lines, room)
        self.batch, lines = messages[:count], [line for line in lines[:count] if line]
        requests = [[piece] for piece in split_to_fit(lines[0], room - 3)] if len(lines) == 1 else [lines]
        try:
            for request in filter(None, requests):
                prompt = extraction_prompt(request, model.context_tokens)
                self.claims += read_claims(model.ask_json("facts", prompt, SCHEMA))
        except ChatError as error:
            if not error.transient:
                failed = self.unread.filter(pk__in=[message.pk for message in self.batch])
                failed.filter(extraction_failures__lt=_MOST_COUNTED_FAILURES).update(
                    extraction_failures=F("extraction_failures") + 1
                )
            raise

    def store(self) -> None:
        # While the model was reading, a message may have been edited, or withheld with a deleted fact.
        texts = dict(self.unread.filter(pk__in=[message.pk for message in self.batch]).values_list("pk", "text"))
        intact = [message for message in self.batch if texts.get(message.pk) == message.text]
        record_statements(self.person, verify_claims(self.claims, intact, self.person.bot.zone))
        self.unread.filter(pk__in=[message.pk for message in intact]).update(
            awaits_extraction=False, extraction_failures=0
        )

    def has_more(self) -> bool:
        return self.unread.exists()

    def _next_messages(self) -> list[Message]:
        """Messages that failed go last and in ever smaller batches, so that one bad message holds up no other."""
        messages = list(self.unread.order_by("extraction_failures", "at", "id")[:BATCH])
        failures = messages[0].extraction_failures if messages else 0
        return [message for message in messages if message.extraction_failures == failures][: BATCH >> failures or 1]

    def _line(self, message: Message) -> str:
        """Empty for "ok" and "thanks", which need no model."""
        if is_small_talk(message.text):
            return ""
        text = one_line(message.text)
        question = self._question_before(message) if len(words(text)) <= _SHORT_ANSWER_WORDS else ""
        return answer_line(question, text) if question else text

    def _question_before(self, message: Message) -> str:
        """A bare "Anna" means little without "What is your name?"."""
        earlier = self.person.messages.filter(Q(at__lt=message.at) | Q(pk__lt=message.pk), at__lte=message.at)
        previous = earlier.order_by("at", "id").last()
        if not previous or previous.role == Role.USER or previous.withheld or not previous.text.rstrip().endswith("?"):
            return ""
        question = one_line(sentences(previous.text)[-1])
        return question if len(question) <= _LONGEST_QUESTION else ""
