from django.db.models import OuterRef, Q, QuerySet, Subquery

from crm.models import Lead
from forjbot_core.naming import holds_each_word, phone_digits


def given_name(person: OuterRef) -> Subquery:
    return Subquery(Lead.objects.filter(user=person).values("name"))


def ids_matching(text: str) -> QuerySet:
    condition = holds_each_word("name", text) | Q(email__icontains=text) | Q(other_contacts__icontains=text)
    if digits := phone_digits(text):
        condition |= Q(phone__contains=digits) | Q(other_contacts__icontains=digits)
    return Lead.objects.filter(condition).values("user")
