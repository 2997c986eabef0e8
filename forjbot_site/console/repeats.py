"""A console form takes effect once, however often a reload, Back or a double click sends it.

Django masks the CSRF token anew for each page that it draws, so the token with the form's contents names one sending.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from forjbot_site.console.models import SentForm


class ConsoleFormMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if sent := getattr(request, "sent_form", None):
            _settle(sent, response)
        return response

    def process_view(self, request: Any, *_view: object) -> HttpResponse | None:
        is_form = request.method == "POST" and request.path_info.startswith("/admin/")
        if not is_form or request.path == reverse("admin:login") or not request.POST.get("csrfmiddlewaretoken"):
            return None
        if not request.user.is_authenticated:  # the form's own address may take only POST
            return redirect_to_login(_page_of_the_form(request))
        if request.headers.get("Accept") == "application/json":
            return None
        SentForm.objects.filter(at__lt=Now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
        sent, is_first = SentForm.objects.get_or_create(digest=_digest(request))
        if is_first:
            request.sent_form = sent
            return None
        messages.info(request, _("This form had been sent already, so nothing was done twice."))
        return redirect(sent.led_to or _page_of_the_form(request))


def _settle(sent: SentForm, response: HttpResponse) -> None:
    """A form that came back with errors, or gave a file, may be sent again."""
    row = SentForm.objects.filter(pk=sent.pk)
    if destination := response.get("Location") or response.get("Content-Location"):
        row.update(led_to=urlsplit(destination).path)  # a query may hold a searched name
    else:
        row.delete()


def _digest(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _name, sent in request.FILES.lists() for file in sent]
    contents = ascii([request.path, sorted(request.POST.lists()), files])
    return salted_hmac("forjbot.sent-form", contents, algorithm="sha256").hexdigest()


def _page_of_the_form(request: HttpRequest) -> str:
    page = urlsplit(request.headers.get("Referer", ""))
    return page._replace(scheme="", netloc="").geturl() if page.path.startswith("/admin/") else request.get_full_path()
