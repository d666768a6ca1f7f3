#!/usr/bin/env python3
"""Makes GHC's logs in corpus/ afresh, by the recipes in corpus/INDEX.tsv.

The result is a whole new corpus with its own index. Logs that cannot be made on demand (a race, Mercury's)
or whose compiler is not installed are copied over unchanged. Times and event counts differ from run to run.
"""

import argparse
import csv
import gzip
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
COMPANIONS = (".hp", ".prof", ".stats", ".mr")
BLOCK_MARKER, IPE, END, VARIABLE = 18, 169, 0xFFFF, 0xFFFF
# A run's further logs: the suffix of the name in the corpus, and the file that the run leaves.
FURTHER_LOGS = {"-child": "*.*.eventlog", "-second": "second.eventlog", "-third": "third.eventlog"}

Row = dict[str, str]


def frame(log: bytes, *, long_ipe: bool) -> tuple[int, str, str]:
    """Returns the number of whole events, the log's state and where it ends, going by the header alone."""
    if not log:
        return 0, "empty", "killed before anything was written"
    sizes, at = {}, log.index(b"hdrbhetb") + 8
    while log.startswith(b"etb\0", at):
        tag, size, description = struct.unpack_from(">HHI", log, at + 4)
        sizes[tag] = size
        at += 20 + description
    at += len(b"hetehdredatb")
    if at == len(log):
        return 0, "truncated", "killed; a header alone"
    events = 0
    while at + 2 <= len(log):
        tag = int.from_bytes(log[at : at + 2], "big")
        if tag == END:
            return events, "sound", ""
        if tag not in sizes:
            return events, "corrupt", f"undeclared tag {tag} at {at}"
        size = sizes[tag]
        if size == VARIABLE:
            size = 2 + int.from_bytes(log[at + 10 : at + 12], "big") - (long_ipe and tag == IPE)
        if at + 10 + size > len(log):
            break
        at += 10 + size
        events += tag != BLOCK_MARKER
    where = "between events" if at == len(log) else f"inside the event at {at}"
    return events, "truncated", f"killed; ends {where}"


def words(row: Row, column: str) -> list[str]:
    return [] if row[column] == "-" else row[column].split()


def case(row: Row) -> str:
    """The log's path without its extensions."""
    return row["file"].split(".eventlog")[0]


def can_be_made(row: Row) -> bool:
    return row["writer"].startswith("ghc-") and (
        row["state"] in ("sound", "empty", "truncated") or case(row).endswith("user-over")
    )


def build(row: Row, ghc: Path, builds: Path) -> Path:
    sources, flags = words(row, "program"), words(row, "compile_flags")
    name = Path(sources[0]).stem
    program = builds / "".join([row["writer"], name, *flags]) / name
    if not program.exists():
        shutil.copytree(CORPUS / "programs", program.parent)
        subprocess.run([ghc, "-v0", *flags, *sources, "-o", name], cwd=program.parent, check=True)
    return program


def run(row: Row, program: Path, folder: Path) -> None:
    shutil.copy(program, folder)
    # The probe sets its RTS flags itself.
    rts = [] if program.name == "probe" else ["+RTS", *words(row, "rts_flags")]
    # One harmless variable, because 8.2.2 copies the environment into the log. Some programs kill
    # themselves, so the log and not the exit status tells whether the run went as intended.
    subprocess.run(
        [f"./{program.name}", *words(row, "args"), *rts],
        cwd=folder,
        env={"SAMPLE": "1"},
        capture_output=True,
        timeout=120,
        check=False,
    )


def keep(row: Row, made: Path, out: Path) -> None:
    """Stores a new log under the row's name and brings the row up to date."""
    log = made.read_bytes()
    events, state, ending = frame(log, long_ipe="IPE" in row["note"])
    if state != row["state"]:
        sys.exit(f"{row['file']}: the new log is {state}, not {row['state']}: {ending}")
    row["events"] = str(events)
    if state == "corrupt":
        row["note"] = f"{row['note'].rpartition('; ')[0]}; {ending}"
    else:
        row["recoverable"] = row["events"]
        row["note"] = ending or row["note"]
    (out / row["file"]).write_bytes(gzip.compress(log, mtime=0) if row["file"].endswith(".gz") else log)


def regenerate(rows: list[Row], ghc: Path, out: Path) -> None:
    runs: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        suffix = next((suffix for suffix in FURTHER_LOGS if case(row).endswith(suffix)), "")
        runs[case(row).removesuffix(suffix)][suffix] = row
    with tempfile.TemporaryDirectory() as builds:
        for name, logs in runs.items():
            print(name, flush=True)
            folder = Path(tempfile.mkdtemp(dir=builds))
            program = build(logs[""], ghc, Path(builds))
            run(logs[""], program, folder)
            for suffix, row in logs.items():
                pattern = FURTHER_LOGS.get(suffix, f"{program.name}.eventlog")
                made = next(folder.glob(pattern), None)
                if made is None:
                    sys.exit(f"{row['file']}: the run left no {pattern}")
                keep(row, made, out)
            for companion in folder.iterdir():
                if companion.suffix in COMPANIONS:
                    shutil.copy(companion, out / f"{name}{companion.suffix}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where scripts/install-ghcs put the compilers")
    parser.add_argument("out", type=Path, help="the folder to create")
    parser.add_argument("versions", nargs="*", help="only these compilers, such as 9.6.6")
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists already")

    with (CORPUS / "INDEX.tsv").open(newline="", encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    recipes = [row for row in rows if can_be_made(row)]
    compilers = options.prefix.resolve() / "bin"
    known = {row["writer"] for row in recipes}
    installed = {writer for writer in known if (compilers / writer).exists()}
    chosen = {f"ghc-{version}" for version in options.versions} or installed
    if not chosen or chosen - installed:
        parser.error(f"of the corpus's compilers, {compilers} has: {', '.join(sorted(installed)) or 'none'}")

    with tempfile.TemporaryDirectory(dir=options.out.parent) as scratch:
        draft = Path(shutil.copytree(CORPUS, Path(scratch) / "corpus"))
        for writer in sorted(chosen):
            regenerate([row for row in recipes if row["writer"] == writer], compilers / writer, draft)
        with (draft / "INDEX.tsv").open("w", newline="", encoding="utf-8") as index:
            table = csv.DictWriter(index, list(rows[0]), delimiter="\t", lineterminator="\n")
            table.writeheader()
            table.writerows(rows)
        draft.rename(options.out)
    for writer in sorted(known - chosen):
        print(f"{writer}: kept the old logs", file=sys.stderr)


if __name__ == "__main__":
    main()
