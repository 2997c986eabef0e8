"""Which model a bot uses for what."""

from forjbot_core.inference.chat import ChatClient, ChatEndpoint, endpoint_from_env
from forjbot_core.models import BotConfig, ModelProvider


def client_for(provider: ModelProvider) -> ChatClient:
    return ChatClient(
        ChatEndpoint(
            base_url=provider.base_url,
            model=provider.model,
            api_key=provider.api_key,
            timeout=provider.timeout_seconds,
            context_tokens=provider.context_tokens,
            max_output_tokens=provider.max_output_tokens,
        )
    )


def chat_model(bot: BotConfig | None) -> ChatClient | None:
    """The bot's own chat model, else the server's default one."""
    if bot and bot.provider:
        return client_for(bot.provider)
    endpoint = endpoint_from_env()
    return ChatClient(endpoint) if endpoint else None


def vision_model(bot: BotConfig) -> ChatClient | None:
    return client_for(bot.vision_provider) if bot.vision_provider else None


def transcription_model(bot: BotConfig) -> ChatClient | None:
    return client_for(bot.transcription_provider) if bot.transcription_provider else None
