from collections.abc import Callable
from zoneinfo import ZoneInfo

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

View = Callable[[HttpRequest], HttpResponse]


def refuse_nul_in_address(get_response: View) -> View:
    """PostgreSQL cannot compare text that holds NUL, so no page could look such an address up."""

    def middleware(request: HttpRequest) -> HttpResponse:
        query = request.META.get("QUERY_STRING", "")
        if "\0" in request.path or "%00" in query or "\0" in query:
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        return get_response(request)

    return middleware


def use_viewers_time_zone(get_response: View) -> View:
    """The console's pages leave the browser's zone in a cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            zone = ZoneInfo(request.COOKIES["time_zone"])
        except (KeyError, ValueError, OSError):
            return get_response(request)
        with timezone.override(zone):
            return get_response(request)

    return middleware
