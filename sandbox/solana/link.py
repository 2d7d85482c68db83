"""Turn one BPF object file into the shared object that Solana loads, which lld cannot do."""

import struct
from itertools import accumulate

HEADER, SEGMENT = struct.Struct("<16sHHIQQQIHHHHHH"), struct.Struct("<IIQQQQQQ")
SECTION, SYMBOL = struct.Struct("<IIQQQQIIQQ"), struct.Struct("<IBBHQQ")
RELOCATION = struct.Struct("<QII")
ADDRESS, RELATIVE, CALL = 1, 8, 10
TEXT_AT = HEADER.size + 2 * SEGMENT.size
# Each section's type, flags, link and entry size.
SECTIONS = {
    b".text": (1, 6, 0, 0),
    b".rodata": (1, 2, 0, 0),
    b".dynamic": (6, 3, 5, 16),
    b".dynsym": (11, 2, 5, SYMBOL.size),
    b".dynstr": (3, 2, 0, 0),
    b".rel.dyn": (9, 2, 4, RELOCATION.size),
    b".shstrtab": (3, 0, 0, 0),
}
DYNAMIC_SIZE = 8 * 16


def link(obj: bytes) -> bytes:
    *_, table_at, _, _, _, _, _, count, strings_index = HEADER.unpack_from(obj)
    headers = [SECTION.unpack_from(obj, table_at + n * SECTION.size) for n in range(count)]
    bodies: list[bytes] = [obj[header[4] :][: header[5]] for header in headers]

    def name_at(offset: int) -> bytes:
        return bodies[int(strings_index)][offset:].partition(b"\0")[0]

    named = {name_at(header[0]): body for header, body in zip(headers, bodies, strict=True)}
    text, rodata, placed = bytearray(named[b".text"]), bytes(8), {}
    for index, header in enumerate(headers):
        if name_at(header[0]).startswith(b".rodata"):
            placed[index] = TEXT_AT + len(text) + len(rodata)
            rodata += _padded(bodies[index])

    symbols = list(SYMBOL.iter_unpack(named[b".symtab"]))
    dynsym, dynstr, relocations = bytes(SYMBOL.size), b"\0", b""
    for at, kind, index in RELOCATION.iter_unpack(named.get(b".rel.text", b"")):
        name, _, _, section, value, _ = symbols[index]
        if kind == ADDRESS and section in placed:
            addend = int.from_bytes(text[at + 4 : at + 8], "little")
            struct.pack_into("<I", text, at + 4, placed[section] + value + addend)
            relocations += RELOCATION.pack(TEXT_AT + at, RELATIVE, 0)
        elif kind == CALL and not section:
            relocations += RELOCATION.pack(TEXT_AT + at, CALL, len(dynsym) // SYMBOL.size)
            dynsym += SYMBOL.pack(len(dynstr), 0x10, 0, 0, 0, 0)
            dynstr += name_at(name) + b"\0"
        else:
            raise ValueError(f"Cannot link {name_at(name)!r}: only static code and constants.")
    entry = next(symbol[4] for symbol in symbols if name_at(symbol[0]) == b"entrypoint")
    return _shared_object(entry, [bytes(text), rodata, dynsym, _padded(dynstr), relocations])


def _shared_object(entry: int, parts: list[bytes]) -> bytes:
    names = _padded(b"\0" + b"\0".join(SECTIONS) + b"\0")
    parts = [*parts[:2], bytes(DYNAMIC_SIZE), *parts[2:], names]
    *starts, end = accumulate(map(len, parts), initial=TEXT_AT)
    tags = {6: starts[3], 11: SYMBOL.size, 5: starts[4], 10: len(parts[4])}
    if parts[5]:
        tags |= {17: starts[5], 18: len(parts[5]), 19: RELOCATION.size}
    parts[2] = b"".join(struct.pack("<QQ", *tag) for tag in tags.items()).ljust(DYNAMIC_SIZE, b"\0")
    table = bytes(SECTION.size)
    for (name, (kind, flags, to, size)), at, part in zip(
        SECTIONS.items(), starts, parts, strict=True
    ):
        address = at if flags else 0
        table += SECTION.pack(
            names.index(name + b"\0"), kind, flags, address, at, len(part), to, 0, 8, size
        )
    sizes = (HEADER.size, SEGMENT.size, 2, SECTION.size, len(SECTIONS) + 1, len(SECTIONS))
    header = HEADER.pack(b"\x7fELF\2\1\1", 3, 247, 1, TEXT_AT + entry, HEADER.size, end, 0, *sizes)
    load = SEGMENT.pack(1, 5, *[TEXT_AT] * 3, *[starts[6] - TEXT_AT] * 2, 8)
    dynamic = SEGMENT.pack(2, 6, *[starts[2]] * 3, *[DYNAMIC_SIZE] * 2, 8)
    return b"".join([header, load, dynamic, *parts, table])


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)
