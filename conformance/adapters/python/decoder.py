#!/usr/bin/env python3
"""A whole decoder for `evlog conform`, which knows the fields of five events."""

import json
import sys

# By tag: the event's name, and each field's name and width. A width of 0 is the rest, as text.
EVENTS = {
    0: ("CREATE_THREAD", {"thread": 4}),
    1: ("RUN_THREAD", {"thread": 4}),
    4: ("MIGRATE_THREAD", {"thread": 4, "new_cap": 2}),
    19: ("USER_MSG", {"message": 0}),
    26: ("CAPSET_DELETE", {"capset": 4}),
}
BLOCK_MARKER, VARIABLE, GLOBAL, END = 18, 0xFFFF, 0xFFFF, 0xFFFF

log = sys.stdin.buffer.read()
offset = 0


def take(count: int) -> bytes:
    global offset
    offset += count
    if count < 0 or offset > len(log):
        sys.exit("the log is cut short, or an event is too short")  # Status 1 rejects it.
    return log[offset - count : offset]


def number(width: int) -> int:
    return int.from_bytes(take(width), "big")


def expect(marker: bytes) -> None:
    if take(len(marker)) != marker:
        sys.exit(f"expected {marker!r} before offset {offset}")


expect(b"hdrbhetb")
sizes = {}
while not log.startswith(b"hete", offset):
    expect(b"etb\0")
    tag = number(2)
    sizes[tag] = number(2)
    take(number(4))  # The description.
    take(number(4))  # Its extension.
    expect(b"ete\0")
expect(b"hetehdredatb")

block_cap, block_end = GLOBAL, 0
while (tag := number(2)) != END:
    start = offset - 2
    if tag not in sizes:
        sys.exit(f"tag {tag} at offset {start} is not declared")
    time = number(8)
    size = number(2) if sizes[tag] == VARIABLE else sizes[tag]
    end = offset + size
    if tag == BLOCK_MARKER:
        block_end, _, block_cap = start + number(4), number(8), number(2)
    else:
        name, widths = EVENTS.get(tag, ("UNKNOWN", {}))
        fields = {
            key: number(width) if width else {"hex": take(end - offset).hex()}
            for key, width in widths.items()
        }
        cap = block_cap if start < block_end and block_cap != GLOBAL else None
        print(json.dumps({"event": name, "tag": tag, "time": time, "cap": cap, "fields": fields}))
    take(end - offset)  # Whatever a later runtime has added.
