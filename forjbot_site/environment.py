"""Settings that are read from the environment. Does not import Django's settings."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from forjbot_core.errors import SetupError
from forjbot_core.home import private_folder
from forjbot_core.postgres import layout

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]


def flag(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in ("1", "true", "yes", "on")


def public_url() -> str:
    url = os.environ.get("FORJBOT_PUBLIC_URL", "").strip().rstrip("/")
    if url and not url.startswith(("http://", "https://")):
        raise SetupError("FORJBOT_PUBLIC_URL must start with https:// or http://.")
    return url


def allowed_hosts() -> list[str]:
    listed = [host.strip() for host in os.environ.get("FORJBOT_ALLOWED_HOSTS", "").split(",") if host.strip()]
    public_host = urlsplit(public_url()).hostname
    return [*LOOPBACK_HOSTS, *listed, *([public_host] if public_host else [])]


def database() -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://")):
            raise SetupError("DATABASE_URL must be a PostgreSQL URL: postgresql://user:password@host/database")
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError:
            raise SetupError("DATABASE_URL is not a valid URL. Percent-encode special characters in it.") from None
    else:
        config = {
            "ENGINE": "django.db.backends.postgresql",
            "HOST": str(layout.socket_folder()),
            "PORT": 5432,
            "NAME": layout.DATABASE,
            "USER": layout.ROLE,
        }
    options: Any = config.get("OPTIONS", {})
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, "OPTIONS": {"connect_timeout": 5, **options}}


def job_broker() -> dict[str, Any]:
    if url := os.environ.get("FORJBOT_REDIS_URL"):
        return {"redis": url}
    return {"orm": "default", "broker_class": "forjbot_core.broker.OrderedBroker"}


def upload_storage() -> dict[str, Any]:
    return {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": private_folder("uploads")},
    }
