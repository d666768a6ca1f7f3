#!/usr/bin/env python3
"""Holds `evlog decode` against ghc-events, field by field, on every sound log that both read.

Usage: second_opinion.py EVLOG ADAPTER FOLDER...
"""

import gzip
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

Event = dict[str, Any]

EDEN_MESSAGES = [
    "Ready",
    "NewPe",
    "PeTids",
    "Finish",
    "Fail",
    "RFork",
    "Connect",
    "Data",
    "Head",
    "Constr",
    "Part",
    "Terminate",
    "Packet",
]
MISNAMED = {
    "BlockedOnCCall",
    "BlockedOnCCall_Interruptible",
    "BlockedOnMsgThrowTo",
    "ThreadMigrating",
    "BlockedOnIOCompletion",
}
LATIN_1 = {"VERSION", "PROGRAM_INVOCATION", "INTERN_STRING"}
SUCCESSORS = {"RUN_SPARK": "SPARK_RUN", "STEAL_SPARK": "SPARK_STEAL"}


def plain(value: Any) -> Any:
    """A value without its spelling: text as bytes, and numbers as their digits."""
    match value:
        case {"hex": str(digits)}:
            return bytes.fromhex(digits)
        case list():
            return [plain(item) for item in value]
        case None:
            return None
    return str(value).encode()


def listed_fault(ours: Event, theirs: Event, key: str) -> str | None:
    """The fault in docs/ghc-events.md that explains a difference in one field, if any does."""
    own, other = ours["fields"], theirs["fields"]
    mine, its = plain(own.get(key)), plain(other.get(key))
    match ours["event"], key:
        case "PROF_SAMPLE_COST_CENTRE", "cap" | "capset" if own["cap"] == other.get("capset"):
            return "a capability is called a capset"
        case "PROF_SAMPLE_COST_CENTRE", "cap" if own["cap"] % 65536 == other.get("cap"):
            return "a capability is narrowed"
        case "STOP_THREAD", "status" if own[key] in MISNAMED or isinstance(own[key], int):
            return "a stop status is misnamed"
        case "STOP_THREAD", "info" if its == b"0" and own["status"] != "BlockedOnBlackHole":
            return "the third field of a stop is dropped"
        case "CAPSET_CREATE", "capset_type" if isinstance(own[key], int):
            return "an unknown capset type loses its number"
        case "NONMOVING_HEAP_CENSUS", _ if own.keys() != other.keys():
            return "the census has one layout"
        case "TICKY_COUNTER_DEF", "info_table" | "json" if its is None or (mine, its) == (None, b"0"):
            return "the later fields of a ticky definition"
        case _, "args" | "env" if its == (b"\0".join(mine).rstrip(b"\0").split(b"\0")):
            return "empty strings at the end of a list"
        case name, _ if name in LATIN_1 and other[key].encode("latin-1") in (mine, mine + b"\0"):
            return "text is read as Latin-1"
    return None


def differences(ours: Event | None, theirs: Event | None) -> Iterator[str | None]:
    """For each difference between two readings of an event, its listed fault or None."""
    if ours is None or theirs is None or int(ours["time"]) != theirs["time"]:
        yield None
        return
    if ours["cap"] != theirs["cap"]:
        yield "a block is taken to be 24 bytes longer" if ours["is_loose"] else None
    if theirs["event"] == "UNKNOWN" and theirs["tag"] == ours["tag"]:
        yield from [f"{ours['event']} is not known"] if ours["event"] != "UNKNOWN" else []
    elif theirs["event"] != ours["event"]:
        yield "an old spark event" if SUCCESSORS.get(ours["event"]) == theirs["event"] else None
    elif ours["fields"] != theirs["fields"]:
        if ours["fields"].get("message_tag") in EDEN_MESSAGES:
            ours["fields"]["message_tag"] = 0x50 + EDEN_MESSAGES.index(ours["fields"]["message_tag"])
        for key in ours["fields"] | theirs["fields"]:
            if plain(ours["fields"].get(key)) != plain(theirs["fields"].get(key)):
                yield listed_fault(ours, theirs, key)


def decode(command: list[str], log: bytes) -> list[Event] | None:
    """All lines, or None if the decoder rejects the log."""
    result = subprocess.run(command, input=log, capture_output=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{command[0]} ended with status {result.returncode}")
    return [json.loads(line) for line in result.stdout.splitlines()] if result.returncode == 0 else None


def misread_dialect(lines: list[Event]) -> bool:
    """Whether the header is of GHC 7.0.1 or older, of 7.8.1 or 7.8.2, or of Mercury in 2011."""
    header = next(line for line in lines if line.get("record") == "header")
    sizes = {declared["tag"]: declared["size"] for declared in header["declarations"]}
    return (
        sizes.get(9) == 2
        or sizes.get(17) == 0
        or (58 in sizes and 59 not in sizes)
        or sizes.get(39, 0) is None
    )


def events_of(lines: list[Event]) -> Iterator[Event]:
    """The event lines, each marked with whether it lies outside any block."""
    is_loose = True
    for line in lines:
        if "event" in line:
            yield line | {"is_loose": is_loose}
        elif line.get("record") in ("block_start", "block_end"):
            is_loose = line["record"] == "block_end"


def main() -> None:
    evlog, adapter, *folders = sys.argv[1:]
    logs: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    events = 0
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.eventlog*")):
        if path.suffix not in (".eventlog", ".gz"):
            continue
        log = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if (lines := decode([evlog, "decode", "-"], log)) is None:
            logs["damaged"] += 1
        elif (theirs := decode([adapter, "decode"], log)) is None:
            logs["refused by ghc-events"] += 1
        else:
            logs["compared"] += 1
            for own, other in zip_longest(events_of(lines), theirs):
                events += 1
                for fault in differences(own, other):
                    if fault is None and misread_dialect(lines):
                        fault = "an old dialect is misread"
                    if fault is None:
                        sys.exit(f"{path}: the readings differ\n  evlog:      {own}\n  ghc-events: {other}")
                    faults[fault] += 1
    print(
        f"{events} events agree, but for the listed faults. Logs:",
        ", ".join(f"{n} {kind}" for kind, n in logs.items()),
    )
    for fault, count in faults.most_common():
        print(f"{count:8}  {fault}")
    if not events:
        sys.exit("no log was compared")


if __name__ == "__main__":
    main()
