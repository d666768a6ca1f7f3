#!/usr/bin/env python3
"""Plants mistakes in a copy of the codec, one at a time, and times how soon a fuzz target finds each.

Each target starts from an empty corpus. The exit status is 1 if one takes over ten seconds.
With --check, it only tests that every mistake still fits the code.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 10
WRITER = "src/codec/stream/writer.rs"


class Mistake(NamedTuple):
    name: str
    target: str
    file: str
    right: str
    wrong: str


MISTAKES = [
    Mistake("a block starts after its earliest event", "writer", WRITER, "marker.time.min(time)", "marker.time"),
    Mistake("a block ends before its latest event", "writer", WRITER, "marker.end_time.max(time)", "marker.end_time"),
    Mistake(
        "an open block is written before its size is known",
        "writer",
        WRITER,
        "self.sink.is_full() && self.held_block().is_none()",
        "self.sink.is_full()",
    ),
    Mistake(
        "an event is lost when a block is full",
        "writer",
        WRITER,
        "_ => self.choose_block(",
        "Some(it) if self.offset() - it.offset >= self.sink.scale.of(AUTOMATIC_BLOCK) as u64"
        " => return self.close_block(0), _ => self.choose_block(",
    ),
    Mistake(
        "a 16-bit field has no range check",
        "writer",
        "src/codec/event/encoding.rs",
        "narrow::<u16>(n)?",
        "(n as u16)",
    ),
    Mistake(
        "an IPE event cannot have one more true byte",
        "roundtrip",
        "src/codec/stream/machine/events.rs",
        "if reach(IpeLength::Exact)? >",
        "if false && reach(IpeLength::Exact)? >",
    ),
    Mistake(
        "recovery passes over the first event after damage",
        "payload_length",
        "src/codec/recover/resume.rs",
        "positions.find(|&at| self.resumes_at(at))?",
        "positions.by_ref().filter(|&at| self.resumes_at(at)).take(2).last()?",
    ),
    Mistake(
        "the toy reader's own bug",
        "decode",
        "fuzz/fuzz_targets/decode.rs",
        (ROOT / "fuzz/fuzz_targets/decode.rs").read_text(),
        (ROOT / "fuzz/examples/toy_reader.rs").read_text(),
    ),
]


def seconds_to_find(mistake: Mistake, copy: Path) -> float | None:
    file, corpus = copy / mistake.file, Path(tempfile.mkdtemp(dir=copy))
    source = file.read_text()
    file.write_text(source.replace(mistake.right, mistake.wrong))
    options = ["-s", "none", mistake.target]
    subprocess.run(["cargo", "fuzz", "build", *options], cwd=copy, check=True, capture_output=True)
    start = time.monotonic()
    command = ["cargo", "fuzz", "run", *options, str(corpus), "--", f"-max_total_time={SECONDS}"]
    run = subprocess.run(command, cwd=copy, check=False, capture_output=True)
    file.write_text(source)
    return time.monotonic() - start if b"panicked at" in run.stderr else None


def main() -> int:
    for mistake in MISTAKES:
        if (ROOT / mistake.file).read_text().count(mistake.right) != 1:
            sys.exit(f"{mistake.file} no longer has one place for this mistake: {mistake.name}")
    if sys.argv[1:] == ["--check"]:
        return 0
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("target", ".git"))
        for mistake in MISTAKES:
            seconds = seconds_to_find(mistake, copy)
            missed += seconds is None
            result = "MISSED" if seconds is None else f"{seconds:4.1f} s"
            print(f"{result}  {mistake.target:14}  {mistake.name}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
