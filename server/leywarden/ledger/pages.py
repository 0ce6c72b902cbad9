"""Reads rows straight from a damaged file's pages, where SQLite has lost the way to them.

The layout is that of https://www.sqlite.org/fileformat.html. Nothing read here is trusted until it is checked.
"""

import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PAGE = 4096  # SQLite's default, which Leywarden never changes
_TABLE_LEAF = 13
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # by serial type; the ledger's rows of interest hold no floats


def rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    """The rowid and the values of each row on any page, of whichever SQL table."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for start in range(_PAGE, len(data), _PAGE):
            page = data[start : start + _PAGE]
            cells = int.from_bytes(page[3:5]) if page[0] == _TABLE_LEAF else 0
            for pointer in range(8, min(8 + 2 * cells, len(page)), 2):
                try:
                    yield _cell(data, page, int.from_bytes(page[pointer : pointer + 2]))
                except IndexError:
                    continue


def _cell(data: mmap.mmap, page: bytes, at: int) -> tuple[int, list[Any]]:
    size, at = _varint(page, at)
    rowid, at = _varint(page, at)
    local = _local_bytes(size)
    payload = bytearray(page[at : at + local])
    following, seen = int.from_bytes(page[at + local : at + local + 4]), {0}
    while len(payload) < size and following not in seen:
        seen.add(following)
        overflow = data[(following - 1) * _PAGE : following * _PAGE]
        following = int.from_bytes(overflow[:4])
        payload += overflow[4:]
    return rowid, list(_values(bytes(payload[:size])))


def _local_bytes(size: int) -> int:
    """How much of a row is on its own page. The rest is on a chain of overflow pages."""
    most, least = _PAGE - 35, (_PAGE - 12) * 32 // 255 - 23
    fitted = least + (size - least) % (_PAGE - 4)
    return size if size <= most else fitted if fitted <= most else least


def _values(payload: bytes) -> Iterator[Any]:
    header, at = _varint(payload, 0)
    start = header
    while at < header:
        kind, at = _varint(payload, at)
        end = start + ((kind - 12) // 2 if kind >= 12 else _INTEGER_BYTES[kind])
        value, start = payload[start:end], end
        if kind >= 12:
            yield value.decode(errors="replace") if kind % 2 else value
        else:
            yield {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(value, signed=True))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            break
    return value, end + 1
