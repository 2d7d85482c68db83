"""Whether one JSON Schema has only grown from another."""

LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
EXACT = ("pattern", "format", "multipleOf", "uniqueItems", "allOf", "not")
INNER = ("items", "additionalProperties", "propertyNames")


def broken_promises(old, new):
    """Both are surfaces: schemas by name."""
    found = [f"{name} is gone" for name in old if name not in new]
    for name in (name for name in old if name in new):
        comparison = _Comparison(old[name], new[name], is_result=name.endswith(" result"))
        found += comparison.losses(old[name], new[name], name)
    return found


def unadvertised(old, new):
    """The types that each of a tool's arguments was released with, and no longer shows."""
    now = new.get("properties", {})
    return {
        (name, form["type"]): form
        for name, schema in old.get("properties", {}).items()
        for form in _forms(schema, old)
        if name in now and not any(_covers(it, form) for it in _forms(now[name], new))
    }


class _Comparison:
    def __init__(self, old, new, is_result):
        self._old, self._new, self._is_result = old, new, is_result
        self._within = set()

    def losses(self, old, new, at):
        # A schema may hold itself.
        if (pair := (id(old), id(new))) in self._within:
            return []
        self._within.add(pair)
        before, after, found = _forms(old, self._old), _forms(new, self._new), []
        for form in before:
            fits = [self._form_losses(form, it, at) for it in after if _covers(it, form)]
            found += min(fits, key=len, default=[f"{at} is no longer {form.get('type', 'open')}"])
        # A reader is broken by a new type, such as null, as a writer is by a lost one.
        for form in after if self._is_result else ():
            if before and not any(_covers(it, form) for it in before):
                found.append(f"{at} may now be {form.get('type', 'anything')}")
        self._within.remove(pair)
        return found

    def _form_losses(self, old, new, at):
        narrowed = [k for k in LOWER if k in new and (k not in old or new[k] > old[k])]
        narrowed += [k for k in UPPER if k in new and (k not in old or new[k] < old[k])]
        narrowed += [k for k in EXACT if k in new and new[k] != old.get(k)]
        was, now = _choices(old), _choices(new)
        if now is not None and (was is None or any(each not in now for each in was)):
            narrowed.append("choices")
        found = [f"{at} has narrower {key}" for key in narrowed]

        fields = new.get("properties", {})
        for name, schema in old.get("properties", {}).items():
            if name in fields:
                found += self.losses(schema, fields[name], f"{at}.{name}")
            else:
                found.append(f"{at}.{name} is gone")
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        if self._is_result:
            found += [f"{at}.{name} may now be left out" for name in (was - now) & set(fields)]
        else:
            found += [f"{at}.{name} is now required" for name in now - was]
        for key in (key for key in INNER if key in old or key in new):
            found += self.losses(old.get(key, True), new.get(key, True), f"{at}[]")
        return found


def _forms(schema, root):
    """The alternatives that a schema allows, each of one type."""
    if isinstance(schema, bool):
        return [{}] * schema
    if "$ref" in schema:
        return _forms(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    rest = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return [rest | form for each in alternatives for form in _forms(each, root)]
    if isinstance(schema.get("type"), list):
        return [rest | {"type": each} for each in schema["type"]]
    return [schema]


def _covers(wide, narrow):
    kinds = (wide.get("type"), narrow.get("type"))
    return kinds[0] in (None, kinds[1]) or kinds == ("number", "integer")


def _choices(form):
    return [form["const"]] if "const" in form else form.get("enum")
