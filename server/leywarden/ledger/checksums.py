"""The CRC-32 stored with each row. It starts from the table's key, so a row that strays to another table fails it."""

import zlib

_POLYNOMIAL = 0xEDB88320


def of_body(table: int, body: bytes | bytearray) -> int:
    return zlib.crc32(body, table)


def of_fields(table: int, *fields: object) -> int:
    return zlib.crc32(b"\0".join(each if isinstance(each, bytes) else str(each).encode() for each in fields), table)


def mended(table: int, body: bytes, stored: int) -> bytes | None:
    """The body as it was written, if at most one bit of it or of its checksum has flipped since."""
    difference = (of_body(table, body) ^ stored) & 0xFFFFFFFF
    if difference.bit_count() <= 1:
        return body
    # Each bit changes the checksum in a way of its own. These are tried from the last bit back.
    change = _POLYNOMIAL
    for bit in reversed(range(8 * len(body))):
        if change == difference:
            flipped = bytearray(body)
            flipped[bit // 8] ^= 1 << bit % 8
            return bytes(flipped)
        change = change >> 1 ^ (_POLYNOMIAL if change & 1 else 0)
    return None
