import re

from django.test import Client
from django.urls import URLResolver, get_resolver

from forjbot_chat.channels.openai_api.request import CompletionRequest
from forjbot_chat.channels.webhook.views import MessageIn
from forjbot_site.api import api
from tests.release.surface.schemas import accepted, returned

_BODIES = {"chat/completions": CompletionRequest, "webhooks/messages/{}": MessageIn}
_PLACEHOLDER = re.compile(r"\(\?P<\w+>[^)]*\)|<[^>]+>|{\w+}")


def json_api():
    document = api.get_openapi_schema()
    return {
        f"{method.upper()} {_PLACEHOLDER.sub('{}', path)}": _operation(operation, document)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }


def other_routes():
    """Those outside the OpenAPI document. Their methods are found by trying them, with no key."""
    client, found = Client(SERVER_NAME="localhost", raise_request_exception=False), {}
    for route, _ in _patterns(get_resolver()):
        if not route.startswith(("admin/", "api/v1/", "i18n/")):
            address = "/" + route.replace("{}", "x")
            words = {method for method in ("GET", "POST") if client.generic(method, address).status_code != 405}
            bodies = [body for ending, body in _BODIES.items() if route.endswith(ending)]
            found[f"/{route}"] = words.union(*(accepted(body.model_json_schema(), "body") for body in bodies))
    return found


def url_names():
    found = {}
    for route, name in _patterns(get_resolver()):
        # The API's names are only those of its views.
        if name and (not name.startswith("api:") or name.startswith("api:openapi")):
            found.setdefault(name, set()).add(f"/{route}")
    return found


def _operation(operation, document):
    words = set()
    for parameter in operation["parameters"]:
        if parameter["in"] != "path":
            name = f"{parameter['in']}:{parameter['name']}"
            words |= accepted(parameter["schema"], name, document) | ({f"!{name}"} if parameter["required"] else set())
    body = operation.get("requestBody", {})
    words |= {"!body"} if body.get("required") else set()
    for media_type, content in body.get("content", {}).items():
        words |= {media_type} | accepted(content["schema"], "body", document)
    for status, response in operation["responses"].items():
        words.add(str(status))
        for content in response.get("content", {}).values():
            words |= returned(content["schema"], "reply", document)
    return words


def _patterns(resolver, prefix="", namespace=""):
    for entry in resolver.url_patterns:
        route = prefix + _PLACEHOLDER.sub("{}", str(entry.pattern)).strip("^$")
        if isinstance(entry, URLResolver):
            yield from _patterns(entry, route, f"{namespace}{entry.namespace}:" if entry.namespace else namespace)
        else:
            yield route, entry.name and namespace + entry.name
