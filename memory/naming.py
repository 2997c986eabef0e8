from django.db.models import F, Func, OuterRef, Q, QuerySet, Subquery, TextField, Value

from forjbot_core.naming import holds_each_word, phone_digits
from memory.models import UserFact


def given_name(person: OuterRef) -> Subquery:
    return Subquery(_own_facts().filter(user=person, key="name").values("value")[:1])


def ids_matching(text: str) -> QuerySet:
    condition = Q(key__in=["name", "email"]) & holds_each_word("value", text)
    if digits := phone_digits(text):
        condition |= Q(key="phone", digits__contains=digits)
    only_digits = Func(
        F("value"), Value(r"\D"), Value(""), Value("g"), function="regexp_replace", output_field=TextField()
    )
    return _own_facts().alias(digits=only_digits).filter(condition).values("user")


def _own_facts() -> QuerySet[UserFact]:
    return UserFact.objects.filter(status=UserFact.Status.CURRENT, subject="")
