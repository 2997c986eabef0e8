"""Throttled sign-in. The count is in the database, so that it holds across web processes."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm

from forjbot_site.console.models import SignInAttempt

_WINDOW = timedelta(minutes=15)
# A stranger at one address cannot lock an operator out; guessing from many addresses is still bounded.
_MOST_FAILURES = {"by_both": 5, "by_address": 30, "by_name": 100}


class ThrottledSignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = salted_hmac("forjbot.sign-in", self.cleaned_data.get("username", ""), algorithm="sha256").hexdigest()
        address = self.request.META.get("REMOTE_ADDR", "")[:64]
        SignInAttempt.objects.filter(at__lt=timezone.now() - _WINDOW).delete()
        # Recorded before it is judged, so that guesses sent at once all count.
        attempt = SignInAttempt.objects.create(name_digest=name, address=address)
        same_name, same_address = Q(name_digest=name), Q(address=address)
        counts = SignInAttempt.objects.aggregate(
            by_both=Count("pk", filter=same_name & same_address),
            by_address=Count("pk", filter=same_address),
            by_name=Count("pk", filter=same_name),
        )
        if any(counts[kind] > most for kind, most in _MOST_FAILURES.items()):
            attempt.delete()
            raise ValidationError(_("Too many failed sign-ins. Try again in 15 minutes."))
        cleaned = super().clean()
        if self.get_user():
            SignInAttempt.objects.filter(same_name & same_address).delete()
        return cleaned
