from django.http import HttpRequest, JsonResponse
from django.utils.crypto import constant_time_compare
from ninja.errors import HttpError

from forjbot_chat.channels.endpoints import endpoint, json_object
from forjbot_chat.channels.models import TelegramConnection
from forjbot_chat.channels.telegram.client import TelegramError
from forjbot_chat.channels.telegram.receive import receive

_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


@endpoint("POST")
def telegram_webhook(request: HttpRequest, slug: str) -> JsonResponse:
    connection = TelegramConnection.objects.select_related("bot").filter(bot__slug=slug).first()
    offered = request.headers.get(_SECRET_HEADER, "")
    if not connection or not offered or not constant_time_compare(offered, connection.webhook_secret):
        raise HttpError(403, f"{_SECRET_HEADER} is missing, or is not this bot's webhook secret.")
    update = json_object(request)
    if not connection.token:
        return JsonResponse({"ok": False, "detail": "This bot has no Telegram token, so the update was ignored."})
    try:
        receive(connection, update)
    except TelegramError as error:
        raise HttpError(503, str(error)) from None
    return JsonResponse({"ok": True})
