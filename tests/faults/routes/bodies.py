"""Bodies that schemathesis draws, and damaged copies of one that a route takes."""

import os
from functools import partial
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.core import NotSet

from tests.faults.parsers.damage import damaged

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
SECRETS = ("token", "key", "nonce", "attempt", "secret", "client_id", "code", "refresh_token")
UNREADABLE = (b"", b"\xff", b"[" * 8_000, b"9" * 5_000)
_drawn = {}


def drawn(operation):
    """Valid and invalid ones. Drawing them is slow, so every kind of server is sent the same."""
    if operation.label not in _drawn:
        found = _drawn[operation.label] = []
        for mode in GenerationMode if operation.body else ():

            @settings(
                max_examples=EXAMPLES,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(generation_mode=mode))
            def draw(case):
                if not isinstance(case.body, NotSet):
                    found.append(case.body)

            draw()
    return _drawn[operation.label]


def changes(label, junk, sample):
    """Each makes a body of a sound one like `sample`, whose secrets may be newer."""
    random = Random(label)
    yield lambda sound: sound
    for body in junk:
        yield lambda _, body=body: body
        if isinstance(body, dict) and isinstance(sample, dict):
            yield partial(_with_secrets, body)
    for name, value in sample.items() if isinstance(sample, dict) else ():
        for unstorable in _unstorable(value):
            yield lambda sound, change={name: unstorable}: sound | change
    for _ in range(EXAMPLES * bool(sample)):
        yield partial(damaged, random=random)


def _with_secrets(body, sound):
    return body | {name: sound[name] for name in SECRETS if name in sound}


def _unstorable(value):
    """What JSON can hold, and UTF-8 or a database cannot."""
    if isinstance(value, list):
        return [[it] for first in value[:1] for it in _unstorable(first)]
    if isinstance(value, dict):
        return [value | {name: it} for name in value for it in _unstorable(value[name])]
    if isinstance(value, str):
        return [f"{value[:-1]}\0", f"{value[:-1]}\ud800"]
    return [2**64] * (type(value) is int)
