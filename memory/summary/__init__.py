"""The running summary of a conversation (L2)."""
