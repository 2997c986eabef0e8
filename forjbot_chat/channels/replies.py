def wake_replies() -> None:
    """Called every few seconds beside the `replies` cluster."""
