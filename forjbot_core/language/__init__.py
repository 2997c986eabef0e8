"""What holds for a language, whatever the bot. Nothing here imports Django."""
