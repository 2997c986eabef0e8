"""JSON Schemas as words: `messages[].role:string`, `messages[].role=user`, `!messages[].role`."""


def accepted(schema, name, document=None):
    return set(_words(schema, name, document or schema, is_input=True))


def returned(schema, name, document=None):
    return set(_words(schema, name, document or schema, is_input=False))


def _words(schema, path, document, *, is_input, passed=()):
    if reference := schema.get("$ref"):
        if reference not in passed:
            target = document
            for step in reference.split("/")[1:]:
                target = target[step]
            yield from _words(target, path, document, is_input=is_input, passed=(*passed, reference))
        return
    inner = [(path, option) for key in ("anyOf", "oneOf", "allOf") for option in schema.get(key, [])]
    inner += [(f"{path}.{name}", field) for name, field in schema.get("properties", {}).items()]
    inner += [(f"{path}[]", schema["items"])] if "items" in schema else []
    # A reply that stops being null breaks no one.
    if (kind := schema.get("type", None if inner else "any")) and (is_input or kind != "null"):
        yield f"{path}:{kind}"
    if is_input:
        yield from (f"!{path}.{name}" for name in schema.get("required", []))
        yield from (f"{path}={value}" for value in schema.get("enum", [schema["const"]] if "const" in schema else []))
    for inner_path, inner_schema in inner:
        yield from _words(inner_schema, inner_path, document, is_input=is_input, passed=passed)
