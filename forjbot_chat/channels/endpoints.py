"""What the channels' own HTTP routes share. They stand outside the JSON API, and fail as it does."""

import json
import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError
from pydantic import BaseModel, ValidationError

from forjbot_chat.channels.outages import is_outage
from forjbot_core.errors import InputError
from forjbot_core.text import storable_json

logger = logging.getLogger(__name__)

View = Callable[..., HttpResponseBase]
Body = TypeVar("Body", bound=BaseModel)


def plain_problem(error: HttpError) -> HttpResponseBase:
    return JsonResponse({"detail": str(error)}, status=error.status_code)


def endpoint(method: str, problem: Callable[[HttpError], HttpResponseBase] = plain_problem) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @csrf_exempt
        @wraps(view)
        def guarded(request: HttpRequest, **path: str) -> HttpResponseBase:
            try:
                if request.method != method:
                    raise HttpError(405, f"Use {method}.")
                return view(request, **path)
            except Exception as error:
                return problem(as_http_error(error))

        return guarded

    return decorate


def as_http_error(error: Exception) -> HttpError:
    if isinstance(error, HttpError):
        return error
    if isinstance(error, InputError):
        return HttpError(422, str(error))
    if isinstance(error, RequestDataTooBig):
        return HttpError(413, "The request body is larger than 20 MB.")
    if is_outage(error):
        logger.error("The database failed a request: %s", error)
        return HttpError(503, "The database is unavailable or cannot write. Try again.")
    logger.error("A request failed", exc_info=error)
    return HttpError(500, "Internal error. The server's log has the cause.")


def json_object(request: HttpRequest) -> dict[str, Any]:
    try:
        body = storable_json(json.loads(request.body))
    except (ValueError, RecursionError) as error:
        raise HttpError(400, f"The body is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise HttpError(400, "The body must be a JSON object.")
    return body


def parse_body(request: HttpRequest, shape: type[Body]) -> Body:
    try:
        return shape.model_validate(json_object(request))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors()[:5])
        raise InputError("; ".join(problems)) from None
