"""Reads the records out of a replica's segment files. The recorder's producers never compress."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

BATCH_START = struct.Struct(">qi")  # The first offset, and the length of what follows.
REST_OF_HEADER = 49  # Its last four bytes count the records.

Log = dict[int, str]  # The id of the record at each offset.


def read(folder: Path) -> Log:
    return {offset: name for file in sorted(folder.glob("*.log")) for offset, name in records(file.read_bytes())}


def records(segment: bytes) -> Iterator[tuple[int, str]]:
    stream = io.BytesIO(segment)
    while len(start := stream.read(BATCH_START.size)) == BATCH_START.size:
        base_offset, length = BATCH_START.unpack(start)
        if len(body := stream.read(length)) < length:  # The process died within the write.
            return
        batch = io.BytesIO(body)
        for _ in range(int.from_bytes(batch.read(REST_OF_HEADER)[-4:])):
            record = io.BytesIO(batch.read(varint(batch))[1:])
            _timestamp, offset_delta = varint(record), varint(record)
            _key, value = record.read(max(0, varint(record))), record.read(max(0, varint(record)))
            yield base_offset + offset_delta, value.rstrip(b"\0").decode()


def varint(stream: io.BytesIO) -> int:
    zigzag, shift = 0, 0
    while True:
        byte = stream.read(1)[0]
        zigzag, shift = zigzag | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return (zigzag >> 1) ^ -(zigzag & 1)
