"""Seeded ways to damage text, bytes and parsed documents."""

from random import Random

# As much as one tool call may hold.
LONGEST = 64 * 1024
PIECES = (
    *" \t\r\n\0\"'\\/.,:;_-+*%$#@~=?&|()[]{}<>eExX09",
    # Other scripts' digits, letters that change length with their case, and what cannot be seen.
    *"\u0663\uff15\u00b2\u00bd\u0130\u00df\ufb03\u212a\u00a0\u200b\u202e\ufeff\U0001f600",
    *("\ud800", "0x", "//", "/*", "://", "e999999999", "e-999999999", "9" * 30, "9" * 5_000),
    *("nan", "inf", "null", "true", "\\u0000", "\\ud800"),
)
NUMBERS = (0, 1, 31, 32, 64, 255, 2**31, 2**32 - 1, 2**63, 2**128, 2**251, 2**256 - 1)
VALUES = (
    *(None, True, False, "", [], {}, [[]], [None], [{}], {"": {}}, -1, 0.5, 1e308, -1e-308),
    *(float("nan"), float("inf"), "NaN", "1e999999999", "1e-999999999", "0e-999999999", "-0x1"),
    *NUMBERS,
)


def damaged(value, random: Random):
    """Of the same type, though not of the same shape inside."""
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        value = _once(value, random)
    return value


def _once(value, random):
    if isinstance(value, str):
        return _spliced(value, random.choice(PIECES), random)
    if isinstance(value, bytes):
        return _bytes(value, random)
    if isinstance(value, dict | list | tuple) and value:
        return _container(value, random)
    return random.choice(NUMBERS) if type(value) is int else value


def _spliced(whole, piece, random):
    start = random.randint(0, len(whole))
    end = min(len(whole), start + random.choice([0, 1, 1, 2, 8, len(whole)]))
    before, middle, after = whole[:start], whole[start:end], whole[end:]
    match random.choices(["put", "cut", "double", "flood"], [10, 6, 3, 1])[0]:
        case "put":
            return before + piece + after
        case "cut":
            return before + after
        case "double":
            return before + middle + middle + after
    # A pattern that backtracks, or a parser that recurses, gives way under a long run.
    run = random.choice([piece, middle + piece, middle or piece])
    return (before + run * (LONGEST // 2 // len(run)) + after)[:LONGEST]


def _bytes(data, random):
    if len(data) < 32 or random.random() < 0.5:
        return _spliced(data, random.choice([b"\0", b"\xff", random.randbytes(4)]), random)
    # Lengths and offsets are words, counted from the end since a selector may come first.
    at = len(data) - 32 * random.randint(1, len(data) // 32)
    return data[:at] + random.choice([*NUMBERS, len(data)]).to_bytes(32) + data[at + 32 :]


def _container(whole, random):
    """A tuple holds a parser's arguments, which keep their number and their types."""
    copy = dict(whole) if isinstance(whole, dict) else list(whole)
    key = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    inner = 12 if isinstance(copy[key], dict | list) else 4
    [change] = random.choices(["inside", "replace", "drop", "add"], [inner, 3, 1, 1])
    if change == "inside" or isinstance(whole, tuple):
        copy[key] = _once(copy[key], random)
    elif change == "replace":
        copy[key] = random.choice(VALUES)
    elif change == "drop":
        del copy[key]
    elif isinstance(copy, dict):
        copy[_once(key, random)] = copy[key]
    else:
        copy.append(copy[key])
    return type(whole)(copy)
