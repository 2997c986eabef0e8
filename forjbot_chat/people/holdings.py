"""Every row that belongs to a person, found by following foreign keys, so that no new table can be forgotten."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from django.db.models import CASCADE, Model, QuerySet

from forjbot_core.models import EndUser


def holdings(person: EndUser) -> dict[type[Model], QuerySet]:
    """By model, the rows that go when the person does."""
    held = {}
    for model, paths in personal_models().items():
        first, *others = (model._base_manager.filter(**{path: person.pk}).order_by().values("pk") for path in paths)
        # Each branch of a union can use its own index; conditions joined by OR could not.
        held[model] = model._base_manager.filter(pk__in=first.union(*others) if others else first)
    return held


@cache
def personal_models() -> dict[type[Model], list[str]]:
    """Each model that hangs from EndUser, with the lookups that lead from it to the person."""
    paths = defaultdict(list)
    for model, path in _dependants(EndUser, "", {EndUser}):
        paths[model].append(path)
    return dict(paths)


def _dependants(owner: type[Model], path: str, passed: set[type[Model]]) -> Iterator[tuple[type[Model], str]]:
    for relation in owner._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if getattr(relation, "on_delete", None) is CASCADE and isinstance(model, type) and model not in passed:
            lookup = "__".join(filter(None, [relation.remote_field.name, path]))  # type: ignore[union-attr]
            yield model, lookup
            yield from _dependants(model, lookup, passed | {model})
