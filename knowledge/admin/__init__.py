from knowledge.admin import keys, projects, records, review  # noqa: F401
