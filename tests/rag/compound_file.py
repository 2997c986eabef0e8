"""Writes the OLE container of Outlook messages and encrypted Office files. No installed library does."""

import struct

SECTOR = 512
END, FAT_SECTOR, NONE = 0xFFFFFFFE, 0xFFFFFFFD, 0xFFFFFFFF
SMALLEST_STREAM = 4096  # smaller ones would need a second allocation table


def _entry(name, kind, right, child, start, size):
    encoded = (name + "\0").encode("utf-16-le")
    return struct.pack("<64sHBBIII36xIQ", encoded, len(encoded), kind, 1, NONE, right, child, start, size)


def compound_file(streams):
    """`streams` maps names to text, which is stored as UTF-16 and padded with spaces."""
    fat, body, directory = [FAT_SECTOR], b"", _entry("Root Entry", 5, NONE, 1, END, 0)

    def store(data):
        nonlocal body
        start, count = len(fat), -(-len(data) // SECTOR)
        fat.extend([*range(start + 1, start + count), END])
        body += data.ljust(count * SECTOR, b"\0")
        return start

    for number, (name, text) in enumerate(streams.items(), 1):
        data = text.ljust(SMALLEST_STREAM // 2).encode("utf-16-le")
        directory += _entry(name, 2, number + 1 if number < len(streams) else NONE, NONE, store(data), len(data))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, store(directory), 0, SMALLEST_STREAM, END, 0, END, 0, 0
    )
    return header.ljust(SECTOR, b"\xff") + struct.pack(f"<{len(fat)}I", *fat).ljust(SECTOR, b"\xff") + body
