#!/usr/bin/env python3
"""Times evlog against ghc-events on large real logs, as whole processes, and prints Markdown.

Needs Debian's ghc, ghc-prof and libghc-ghc-events-dev, 4 GB of memory and 3 GB of disk
(25 GB with --large).
"""

import argparse
import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIB = 1 << 20
OUTPUT = "out.eventlog"
FOLD = "a fold over its events"
Command = Sequence[str | Path]

# Each program with its compiler flags, the count that sets its length, and its runtime flags.
PROGRAMS = {
    "Scheduler": (["-O"], 240_000, ["-N2", "-l"]),
    "Profile": (["-O0", "-prof", "-fprof-auto"], 45_000, ["-l", "-hc", "-i0", "-p"]),
}


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def once(command: Command) -> Cost:
    """One run, with output thrown away."""
    with tempfile.NamedTemporaryFile("r") as memory:
        # A child of this script would inherit its peak memory, so GNU time stands between.
        timed = ["time", "--quiet", "--format=%M", f"--output={memory.name}", *command]
        Path(OUTPUT).unlink(missing_ok=True)
        start = time.perf_counter()
        status = subprocess.run(timed, stdout=subprocess.DEVNULL, check=False).returncode
        cost = Cost(time.perf_counter() - start, int(memory.read()) / 1024)
    # A synthetic log has no report of its own, and contradicts the one that it is held against.
    if status != 0 and not (status == 1 and "crosscheck" in command):
        raise subprocess.CalledProcessError(status, command)
    return cost


def measure(commands: dict[str, Command], runs: int) -> dict[str, Cost]:
    """The fastest run of each command. They take turns, so that a slow spell hits all alike."""
    rounds = [{name: once(command) for name, command in commands.items()} for _ in range(runs)]
    return {name: min(costs[name] for costs in rounds) for name in commands}


def build() -> dict[str, str]:
    """The paths of our two programs, by name."""
    cargo = "cargo build --release --bin evlog --bench passes --message-format json-render-diagnostics"
    built = subprocess.run(cargo.split(), cwd=ROOT, stdout=subprocess.PIPE, check=True)
    messages = map(json.loads, built.stdout.splitlines())
    return {each["target"]["name"]: each["executable"] for each in messages if each.get("executable")}


def compile_haskell(name: str, flags: list[str]) -> str:
    if not Path(name).exists():
        source = ROOT / "benches" / "programs" / f"{name}.hs"
        subprocess.run(["ghc", "-v0", *flags, "-outputdir", f"{name}.build", source, "-o", name], check=True)
    return f"./{name}"


def record(name: str, scale: int) -> Path:
    """The log of one of the programs, run for `scale` times its usual length."""
    log = Path(f"{name}-{scale}.eventlog")
    if not log.exists():
        flags, count, runtime = PROGRAMS[name]
        program = compile_haskell(name, [*flags, "-threaded", "-eventlog", "-rtsopts"])
        report = f"-s{log.with_suffix('.stats')}"
        subprocess.run([program, str(count * scale), "+RTS", *runtime, report], stdout=subprocess.DEVNULL, check=True)
        Path(f"{name}.eventlog").rename(log)
    return log


def synthesise(name: str, header: bytes, caps: int, threads_per_block: int, gap: int) -> Path:
    """A million threads that each run once, `gap` ns apart, in blocks that go round the capabilities."""

    def blocks() -> Iterator[bytes]:
        for first in range(0, 1_000_000, threads_per_block):
            start = 1_000_000 + gap * first
            events = b"".join(
                struct.pack(">HQI HQI HQIHI", 0, now, thread, 1, now + 100, thread, 2, now + 200, thread, 5, 0)
                for thread, now in zip(range(first + 1, first + 1 + threads_per_block), range(start, 1 << 63, gap))
            )
            cap = first // threads_per_block % caps
            yield struct.pack(">HQIQH", 18, start, 24 + len(events), start + gap * threads_per_block, cap) + events

    log = Path(f"{name}.eventlog")
    with log.open("wb") as out:
        out.writelines([header, *blocks(), b"\xff\xff"])
    return log


def ipe_log(name: str, header: bytes, excess: int) -> Path:
    """A million IPE events like those of GHC 9.6.6, whose lengths are too large by `excess`."""

    def blocks() -> Iterator[bytes]:
        for first in range(0, 1_000_000, 16_000):
            events = bytearray()
            for n in range(first, first + 16_000):
                strings = f"sat_s{n:x}_info\0{15 + n % 7}\0Map k [Int]\0insert{n % 97}\0Data.Table{n // 900}\0"
                payload = struct.pack(">Q", 0x400000 + 24 * n) + f"{strings}src/Data/Table.hs:{n % 900}:9-41\0".encode()
                events += struct.pack(">HQH", 169, 1_000_000 + 150 * n, len(payload) + excess) + payload
            start = 1_000_000 + 150 * first
            yield struct.pack(">HQIQH", 18, start, 24 + len(events), start + 150 * 16_000, 0xFFFF) + events

    log = Path(f"{name}.eventlog")
    with log.open("wb") as out:
        out.writelines([header, *blocks(), b"\xff\xff"])
    return log


def header_of(log: Path) -> bytes:
    with log.open("rb") as start:
        return start.read(MIB).partition(b"datb")[0] + b"datb"


def our_commands(programs: dict[str, str], log: Path) -> dict[str, Command]:
    evlog, passes = programs["evlog"], programs["passes"]
    report = next(path for path in [log.with_suffix(".stats"), Path("Scheduler-1.stats")] if path.exists())
    return {
        "Framing alone": [passes, "frame", log],
        "Typed decoding, `for_each_event`": [passes, "decode", log],
        "Typed decoding, `next_record`": [passes, "records", log],
        **{f"`{job}`": [evlog, job, log] for job in ["check", "show", "decode"]},
        **{f"`{job}`": [evlog, job, log, "-o", OUTPUT] for job in ["repair", "redact"]},
        "`crosscheck`": [evlog, "crosscheck", log, report],
        "Copying alone": ["dd", f"if={log}", f"of={OUTPUT}", "bs=256K", "status=none"],
    }


def measure_encode(evlog: str, log: Path) -> str:
    text = Path("log.jsonl")
    with text.open("wb") as out:
        subprocess.run([evlog, "decode", log], stdout=out, check=True)
    os.sync()
    cost = min(once([evlog, "encode", text, "-o", OUTPUT]) for _ in range(2))
    rate = text.stat().st_size / cost.seconds / 1e6
    text.unlink()
    return f"{cost} ({rate:.0f} MB of JSON a second)"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def title(programs: dict[str, str], log: Path) -> str:
    events = int(subprocess.run([programs["passes"], "decode", log], stdout=subprocess.PIPE, check=True).stdout)
    return f"{log.stem}: {log.stat().st_size / 1e6:.0f} MB, {events / 1e6:.1f} million events"


def compare(programs: dict[str, str], log: Path, runs: int) -> None:
    library = compile_haskell("Events", ["-O"])
    ours = our_commands(programs, log)
    costs = measure({**ours, FOLD: [library, "fold", log]}, runs)
    slow: dict[str, Command] = {
        "its `show`": ["ghc-events", "show", log],
        "its `inc`": ["ghc-events", "inc", log],
        "reading and writing": [library, "rewrite", log, OUTPUT],
    }
    costs |= measure(slow, 2)
    rivals = dict(zip(ours, [FOLD] * 4 + list(slow)))

    print(f"\n{title(programs, log)}\n")
    row("Work", "Ours", "ghc-events", "Theirs", "Ratio")
    row(*["---"] * 5)
    for work in ours:
        if rival := rivals.get(work):
            row(work, costs[work], rival, costs[rival], f"{costs[rival].seconds / costs[work].seconds:.1f}×")
        else:
            row(work, costs[work], "", "", "")
    row("`encode`", measure_encode(programs["evlog"], log), "", "", "")


def compare_ipe(evlog: str, runs: int) -> None:
    """ghc-events cannot read the length that GHC gives an IPE event, so it gets the true one."""
    header = header_of(ROOT / "corpus" / "ghc-9.6.6" / "heap-hi.eventlog")
    true, real = ipe_log("ipe-true", header, 0), ipe_log("ipe-real", header, 1)
    commands: dict[str, Command] = {
        FOLD: [compile_haskell("Events", ["-O"]), "fold", true],
        "`check`, true lengths": [evlog, "check", true],
        "`check`, GHC's lengths": [evlog, "check", real],
    }
    costs = measure(commands, runs)
    print(f"\nIPE events: {true.stat().st_size / 1e6:.0f} MB\n")
    row("Work", "Time", "Ratio")
    row(*["---"] * 3)
    for work, cost in costs.items():
        row(work, cost, f"{costs[FOLD].seconds / cost.seconds:.1f}×")


def compare_builds(programs: dict[str, str], baseline: Path, log: Path, runs: int) -> None:
    print(f"\n{title(programs, log)}\n")
    row("Work", "This build", "Baseline", "Ratio")
    row(*["---"] * 4)
    for work, command in our_commands(programs, log).items():
        if command[0] == programs["evlog"]:
            costs = measure({"ours": command, "theirs": [baseline, *command[1:]]}, runs)
            row(work, *costs.values(), f"{costs['theirs'].seconds / costs['ours'].seconds:.2f}×")


def survey(programs: dict[str, str], logs: list[Path], runs: int) -> None:
    print()
    row("Work", *(title(programs, log) for log in logs))
    row(*["---"] * (1 + len(logs)))
    costs = [measure(our_commands(programs, log), runs) for log in logs]
    for work in costs[0]:
        row(work, *(of_log[work] for of_log in costs))
    row("`encode`", *(measure_encode(programs["evlog"], log) for log in logs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "target" / "compare", help="where the logs are kept")
    parser.add_argument("--runs", type=int, default=12, help="runs of our commands, and of the fold")
    parser.add_argument("--large", action="store_true", help="also a scheduler log of ten times the size")
    parser.add_argument("--baseline", type=Path, help="compare with this other build of evlog, not with ghc-events")
    arguments = parser.parse_args()
    baseline = arguments.baseline and arguments.baseline.resolve()
    programs = build()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)

    logs = [record(name, 1) for name in PROGRAMS]
    if baseline:
        for log in logs:
            compare_builds(programs, baseline, log, arguments.runs)
        return
    for log in logs:
        compare(programs, log, arguments.runs)
    compare_ipe(programs["evlog"], arguments.runs)
    header = header_of(logs[0])
    shapes = {
        "256-capabilities": (256, 1000, 300),
        "short-threads": (2, 40_000, 300),
        "tiny-blocks": (2, 1, 300),
        "pauses": (2, 40_000, 2_000_000),
    }
    survey(programs, [synthesise(name, header, *shape) for name, shape in shapes.items()], 3)
    if arguments.large:
        survey(programs, [record("Scheduler", 10)], 3)


if __name__ == "__main__":
    main()
