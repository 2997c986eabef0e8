"""django-unfold's settings."""

UNFOLD = {"SITE_TITLE": "ForjBot", "SITE_HEADER": "ForjBot", "SITE_URL": None}
