from django.urls import include, path

from forjbot_chat.channels.openai_api.views import chat_completions, models
from forjbot_chat.channels.telegram.views import telegram_webhook
from forjbot_chat.channels.webhook.views import signed_webhook

_openai = [path("chat/completions", chat_completions), path("models", models), path("models/<str:model>", models)]

urlpatterns = [
    path("webhooks/telegram/<str:slug>", telegram_webhook, name="telegram_webhook"),
    path("webhooks/messages/<str:slug>", signed_webhook, name="signed_webhook"),
    path("v1/", include(_openai)),
    path("v1/users/<str:user>/", include(_openai)),
]
