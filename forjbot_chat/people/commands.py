from forjbot_chat.exchange import Command

COMMANDS: list[Command] = []
