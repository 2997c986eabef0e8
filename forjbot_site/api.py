"""The JSON API's root: parsing, errors, and where each app's routes are mounted."""

import json
import logging
import re
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import DataError, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.renderers import JSONRenderer

from forjbot_core.auth import BotKey
from forjbot_core.discovery import modules_offering
from forjbot_core.errors import InputError
from forjbot_core.text import storable_json
from knowledge.errors import Unavailable

logger = logging.getLogger(__name__)


class StorableJsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return storable_json(json.loads(request.body))


class ReadableJsonRenderer(JSONRenderer):
    json_dumps_params = {"ensure_ascii": False}


class Api(NinjaAPI):
    def get_openapi_schema(self, **kwargs: Any) -> Any:
        """Declare the parameters of a router's prefix, which its views do not take."""
        schema = super().get_openapi_schema(**kwargs)
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                declared = {parameter["name"] for parameter in operation["parameters"]}
                operation["parameters"][:0] = [
                    {"in": "path", "name": name, "required": True, "schema": {"type": "string"}}
                    for name in re.findall(r"{(\w+)}", path)
                    if name not in declared
                ]
        return schema


api = Api(
    title="ForjBot",
    version="1",
    description="Send `Authorization: Bearer <api_key>`. A key opens one bot, or one project.",
    urls_namespace="api",
    auth=BotKey(),
    parser=StorableJsonParser(),
    renderer=ReadableJsonRenderer(),
)


def _problem(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    def place(location: tuple[Any, ...]) -> str:
        # A body's location starts with the name of the view's argument, which means nothing to the caller.
        inner = location[2:] if location[0] == "body" else location[1:]
        return ".".join(map(str, inner)) or str(location[0])

    return _problem(422, "; ".join(f"{place(item['loc'])}: {item['msg']}" for item in error.errors))


@api.exception_handler(HttpError)
def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error.__cause__, RequestDataTooBig):
        return _problem(413, "The request body is larger than 20 MB. Send it in parts.")
    if isinstance(error.__cause__, ValueError | RecursionError) and error.status_code == 400:
        return _problem(400, f"The body is not valid JSON: {error.__cause__}")
    return _problem(error.status_code, str(error))


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: Any) -> HttpResponse:
    response = _problem(401, "The API key is missing or unknown. Send 'Authorization: Bearer <api_key>'.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Exception)
def _failed(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, Http404):
        return _problem(404, str(error) or "Not found.")
    if isinstance(error, Unavailable):
        return _problem(503, str(error))
    if isinstance(error, InputError):
        return _problem(422, str(error))
    if isinstance(error, RequestDataTooBig):
        return _problem(413, "The request body is larger than 20 MB. Send it in parts.")
    if isinstance(error, MultiPartParserError):
        return _problem(400, f"The multipart body is malformed: {error}")
    if isinstance(error, DataError):
        return _problem(422, f"A value cannot be stored: {str(error).splitlines()[0]}")
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed a request: %s", error)
        return _problem(503, "The database is unavailable or cannot write. Try again.")
    raise error


api.add_exception_handler(Http404, _failed)

for _module in modules_offering("api", "router"):
    api.add_router(getattr(_module, "PREFIX", "/bots/{slug}"), _module.router)
