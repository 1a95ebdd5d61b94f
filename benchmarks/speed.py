"""Time truestars beside its peers, and print the tables of docs/speed.md.

    python benchmarks/speed.py                 every row
    python benchmarks/speed.py targets         the rows that have a peer
    python benchmarks/speed.py sizes           each interface and format, small to large
    python benchmarks/speed.py rate small      rows by name

The peers need pandas, pyarrow, dirichlet and scikit-surprise, and R with ashr.
"""

import argparse
import compileall
import importlib.util
import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONG = 15  # seconds: a command that takes longer runs only once
GB = 1e9


@dataclass(frozen=True)
class Data:
    """A simulated input, made the first time that it is needed."""

    kind: str
    size: int
    ending: str = ""


@dataclass(frozen=True)
class Command:
    words: tuple
    times_itself: bool = False  # it prints the seconds that its work took


@dataclass(frozen=True)
class Target:
    """We may take `most` times the peer's time, and `memory` GB (or "peer": as much as it)."""

    work: str
    ours: Command
    peer_name: str
    peer: Command
    most: float
    memory: float | str | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    memory: float


def python(*words, times_itself=False):
    return Command((sys.executable, *words), times_itself)


def truestars(*words):
    return Command((Path(sys.executable).with_name("truestars"), *words))


def peer(script, *words, times_itself=False):
    return python(HERE / "peers" / script, *words, times_itself=times_itself)


def library(job, data):
    return python(HERE / "speed_library.py", job, data, times_itself=True)


def books(size, ending=".csv"):
    return Data("books", size, ending)


def targets(rscript):
    shards, frame = Data("shards", 1_850_000), books(100_000)
    log, raters = Data("log", 100_000_000, ".parquet"), Data("raters", 25_000_000, ".parquet")
    rank = truestars("rank", shards, "-o", "out.csv")
    rank_books = "`rank`, 1.85 million books in 23 CSV files, to CSV"
    script = "pandas, `dirichlet` and SciPy", peer("pandas_script.py", shards, "out.csv")
    return {
        "pandas": Target(rank_books, rank, *script, 1 / 10, "peer"),
        "copy": Target(
            rank_books, rank, "Polars copying them", peer("polars_copy.py", shards, "out.csv"), 2.5
        ),
        "authors": Target(
            "The same with `--by Authors`",
            truestars("rank", shards, "--by", "Authors", "-o", "out.csv"),
            *script,
            1 / 3,
        ),
        "ashr": Target(
            "`fit` and `score`, 100,000 items",
            library("polars", frame),
            "R's ashr",
            Command((rscript, HERE / "peers" / "ashr_scores.R", frame), times_itself=True),
            1 / 50,
        ),
        "dirichlet": Target(
            "The same with `dirichlet`, fitted to the settled items",
            library("dirichlet", frame),
            "SciPy's Dirichlet-multinomial",
            peer("scipy_dirichlet.py", frame, "50", times_itself=True),
            1 / 50,
        ),
        "dirichlet-all": Target(
            "The same, fitted to every rated item",
            library("dirichlet-all", frame),
            "SciPy's Dirichlet-multinomial",
            peer("scipy_dirichlet.py", frame, "1", times_itself=True),
            1 / 50,
        ),
        "log": Target(
            "`rank`, 100 million ratings of 2 million items, in Parquet",
            truestars("rank", log, "-o", "out.parquet"),
            "Polars counting them",
            peer("polars_count.py", log),
            1.5,
            2,
        ),
        "raters": Target(
            "`fit --rater`, 25 million ratings",
            truestars("fit", raters, "--rater", "user_id", "-o", "out.json"),
            "scikit-surprise's `BaselineOnly`",
            peer("surprise_baseline.py", raters),
            1 / 10,
            3,
        ),
        "small": Target(
            "`rank`, 200 rows",
            truestars("rank", books(200)),
            "`import polars, numpy`",
            python("-c", "import polars, numpy"),
            2,
        ),
        "rate": Target(
            "`rate`",
            truestars("rate", "4.8", "12"),
            "`import numpy`",
            python("-c", "import numpy"),
            2,
        ),
    }


SIZES = (1000, 100_000, 1_000_000)


def sized_jobs():
    """Each job's description, and its command for a number of items."""

    def rank(reads, writes, *options):
        return lambda n: truestars("rank", books(n, reads), *options, "-o", "out" + writes)

    def from_python(job):
        return lambda n: library(job, books(n))

    formats = ("csv", "csv.gz", "parquet", "jsonl", "json", "xlsx")
    return {
        **{name: (f"`rank`, .{name} in and out", rank(f".{name}", f".{name}")) for name in formats},
        "where": ("`rank --where`", rank(".csv", ".csv", "--where", "PublishYear >= 2010")),
        "by": ("`rank --by Authors`", rank(".csv", ".csv", "--by", "Authors")),
        "ratings": (
            "`rank`, a log of 50 ratings an item",
            lambda n: truestars("rank", Data("log", 50 * n, ".parquet"), "-o", "out.csv"),
        ),
        "report": ("`report`", lambda n: truestars("report", books(n), "-o", "out.html")),
        "evaluate": ("`evaluate`", lambda n: truestars("evaluate", books(n))),
        "polars-frame": ("`fit` and `score`, Polars", from_python("polars")),
        "pandas-frame": ("`fit` and `score`, pandas", from_python("pandas")),
        "arrow-frame": ("`fit` and `score`, Arrow", from_python("arrow")),
        "loop": ("`model.rate` in a loop", from_python("rate")),
    }


class Bench:
    def __init__(self, folder, runs):
        self.folder, self.runs, self.timings = folder, runs, {}

    def time(self, *commands):
        """Each command's best time and greatest memory. They take turns, to share any noise."""
        for _ in range(self.runs):
            for command in commands:
                done = self.timings.setdefault(command, [])
                if len(done) < self.runs and not (done and done[0].seconds > LONG):
                    done.append(self.run(command))
        return [
            Timing(min(t.seconds for t in done), max(t.memory for t in done))
            for done in map(self.timings.get, commands)
        ]

    def run(self, command):
        words = [self.path(word) if isinstance(word, Data) else word for word in command.words]
        with tempfile.TemporaryDirectory(dir=self.folder) as place:
            out, err = Path(place, "stdout"), Path(place, "stderr")
            with out.open("w") as stdout, err.open("w") as stderr:
                start = time.perf_counter()
                process = subprocess.Popen(words, cwd=place, stdout=stdout, stderr=stderr)
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise OSError(f"{' '.join(map(str, words))} failed:\n{err.read_text()}")
            if command.times_itself:
                seconds = float(out.read_text().split()[-1])
        return Timing(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / GB)

    def path(self, data):
        path = self.folder / f"{data.kind}-{data.size}{data.ending}"
        if not path.exists():
            print(f"Simulating {path.name}", file=sys.stderr)
            maker = [sys.executable, HERE / "speed_data.py", data.kind, str(data.size), path]
            subprocess.run(maker, check=True)
        return path


def target_cells(bench, target):
    ours, theirs = bench.time(target.ours, target.peer)
    ratio = ours.seconds / theirs.seconds
    allowed = theirs.memory if target.memory == "peer" else target.memory or float("inf")
    goal = f"{1 / target.most:g}× faster" if target.most < 1 else f"within {target.most:g}×"
    if target.memory:
        goal += ", no more memory" if target.memory == "peer" else f", under {allowed} GB"
    return [
        target.work,
        target.peer_name,
        figures(ours),
        figures(theirs),
        f"{1 / ratio:.1f}× faster" if ratio < 1 else f"{ratio:.2f}× its time",
        goal,
        "yes" if ratio <= target.most and ours.memory <= allowed else "**no**",
    ]


def size_cells(bench, work, command):
    timings = [bench.time(command(size))[0] for size in SIZES]
    return [work, *map(figures, timings), f"{timings[-1].seconds / timings[-2].seconds:.1f}×"]


def figures(timing):
    decimals = 3 if timing.seconds < 1 else 2 if timing.seconds < 10 else 1
    return f"{timing.seconds:.{decimals}f} s, {timing.memory:.2f} GB"


def print_table(header, rows):
    """Print each row as it is measured, and return how many could not be."""
    failures = 0
    if rows:
        print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for name, measure in rows.items():
        try:
            print(f"| `{name}` | {' | '.join(measure())} |", flush=True)
        except OSError as error:
            print(f"{name} was not measured: {error}", file=sys.stderr)
            failures += 1
    return failures


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=["targets", "sizes"], help="rows to measure")
    parser.add_argument("--runs", type=int, default=5, help="runs of each command (default: 5)")
    parser.add_argument("--rscript", default="Rscript", help="R's Rscript, if it is not on PATH")
    parser.add_argument(
        "--data",
        type=Path,
        default=HERE.parent / "build" / "speed",
        help="where the simulated inputs, about 3 GB, are kept (default: build/speed)",
    )
    arguments = parser.parse_args()
    against, sized, asked = targets(arguments.rscript), sized_jobs(), set(arguments.rows)
    if unknown := asked - {"targets", "sizes", *against, *sized}:
        parser.error(f"no row {', '.join(unknown)}. The rows: {', '.join([*against, *sized])}")
    arguments.data.mkdir(parents=True, exist_ok=True)
    # An installed package has its bytecode, as the peers do; an editable one may not yet.
    compileall.compile_dir(Path(importlib.util.find_spec("truestars").origin).parent, quiet=1)
    bench = Bench(arguments.data.resolve(), arguments.runs)

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    failures = print_table(
        ["Row", "Work", "Peer", "truestars", "The peer", "Result", "Target", "Met"],
        {
            name: partial(target_cells, bench, target)
            for name, target in against.items()
            if asked & {name, "targets"}
        },
    )
    failures += print_table(
        ["Row", "Work", *(f"{size:,} items" for size in SIZES), "Growth at 10× the size"],
        {
            name: partial(size_cells, bench, *job)
            for name, job in sized.items()
            if asked & {name, "sizes"}
        },
    )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
