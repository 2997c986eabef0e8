from forjbot_chat.channels.admin import outgoing, telegram, webhook

__all__ = ["outgoing", "telegram", "webhook"]
