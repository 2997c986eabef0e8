"""Entities, and the facts that link them to each other and to records."""
