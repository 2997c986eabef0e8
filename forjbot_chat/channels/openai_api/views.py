from collections.abc import Callable
from functools import partial
from itertools import chain

from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from ninja.errors import HttpError

from forjbot_chat.channels.endpoints import endpoint, parse_body
from forjbot_chat.channels.openai_api import responses
from forjbot_chat.channels.openai_api.history import message_id_for, store_unseen
from forjbot_chat.channels.openai_api.request import CompletionRequest
from forjbot_chat.channels.openai_api.streaming import pieces_then_turn
from forjbot_chat.inline import chat_now
from forjbot_chat.models import Turn
from forjbot_core.auth import bot_for_key
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig
from forjbot_core.people import ensure_person

_NO_USER = (
    "user is missing, and each person has their own memory. Send `user`, "
    "or end the client's base URL with /v1/users/<your id for the person>."
)


@endpoint("GET", responses.problem)
def models(request: HttpRequest, user: str = "", model: str | None = None) -> JsonResponse:
    card = responses.model_card(_bot_of(request, model))
    return JsonResponse(card if model else {"object": "list", "data": [card]})


@endpoint("POST", responses.problem)
def chat_completions(request: HttpRequest, user: str = "") -> HttpResponseBase:
    bot = _bot_of(request)
    body = parse_body(request, CompletionRequest)
    _check_model(bot, body.model)
    earlier, text = body.conversation()
    public_id = user or body.user or body.safety_identifier or request.headers.get("X-OpenWebUI-User-Id")
    if not public_id:
        raise InputError(_NO_USER)
    person = ensure_person(bot, public_id)
    says_retry = request.headers.get("X-Stainless-Retry-Count", "0") != "0"  # OpenAI's own libraries send it
    message_id = message_id_for(person, earlier, text, says_retry=says_retry)

    def answer(on_text: Callable[[str], None] | None) -> Turn:
        return chat_now(
            person,
            text,
            message_id=message_id,
            on_text=on_text,
            caller_instructions=body.instructions,
            before_answering=partial(store_unseen, earlier),
        )

    if not body.stream:
        return JsonResponse(responses.completion(request, answer(None)))
    source = pieces_then_turn(answer)
    first = next(source)  # a refusal comes before any text, and still gets its own status
    with_usage = bool(body.stream_options and body.stream_options.include_usage)
    return StreamingHttpResponse(
        responses.events(request, bot, chain([first], source), with_usage=with_usage),
        content_type="text/event-stream",
        headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"},
    )


def _bot_of(request: HttpRequest, model: str | None = None) -> BotConfig:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    bot = bot_for_key(key.strip()) if scheme.lower() == "bearer" else None
    if not bot:
        raise HttpError(401, "The API key is missing or unknown. Send 'Authorization: Bearer <api_key>'.")
    if model is not None:
        _check_model(bot, model)
    return bot


def _check_model(bot: BotConfig, model: str) -> None:
    if model != bot.slug:
        raise HttpError(404, f"This key opens no model named {model[:100]!r}. Set model to {bot.slug!r}.")
