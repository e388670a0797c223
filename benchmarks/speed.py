"""Time residlab on files of many kinds, on Linux: python -m benchmarks.speed"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from residlab.teaching.simulate import Simulation

ROWS_AT_ONCE = 1_000_000


def predictions(rows: int, first: int = 0) -> pd.DataFrame:
    """Seven columns, with a curve, a fan and one depot off."""
    rng = np.random.default_rng(first)
    model = Simulation(rng, rows, "even").fan(3)
    depot = rng.choice(["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine"], rows)
    days = np.datetime_as_string(np.arange("2026-01", "2027-01", dtype="datetime64[D]"))
    model.mean = 6 * (model.x - 0.5) ** 2 - 0.5 + 1.5 * (depot == "Elm")
    model.features = {
        "order_id": np.arange(first, first + rows),
        "day": rng.choice(days, rows),
        "depot": depot,
        "weight": rng.lognormal(1, 0.5, rows),
        "parcels": rng.integers(1, 6, rows),
    }
    return model.case(unit=30).table.round(3)


def noise(table: pd.DataFrame, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=len(table)).round(3)


def as_money(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: table[name].map("${:,.2f}".format) for name in table.columns[:2]})


def with_labels(table: pd.DataFrame) -> pd.DataFrame:
    customers = np.random.default_rng(0).integers(100_000, size=len(table))
    return table.assign(customer=[f"customer-{number}" for number in customers])


def widened(columns: int, name: str, base: str = "") -> Callable[[pd.DataFrame], pd.DataFrame]:
    def widen(table: pd.DataFrame) -> pd.DataFrame:
        start = table[base] if base else 0
        more = {f"{name}{i}": start + noise(table, i) * (1 + i % 10) for i in range(columns)}
        return pd.concat([table, pd.DataFrame(more).round(3)], axis=1)

    return widen


def with_weights(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(sample_weight=np.exp(noise(table, 2)).round(3))


def with_split(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(split=np.where(noise(table, 3) > 0, "test", "train"))


def with_quantiles(table: pd.DataFrame) -> pd.DataFrame:
    levels = np.r_[1, 5:100:5]
    offsets = np.quantile(table.actual - table.predicted, levels / 100).round(3)
    pairs = zip(levels, offsets, strict=True)
    return table.assign(**{f"predicted_q{q}": (table.predicted + by).round(3) for q, by in pairs})


def fitted_in_sample(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns={"predicted": "distance"})
    x = pd.get_dummies(table[["distance", "weight", "parcels", "depot"]], dtype=float)
    return table.assign(predicted=(x @ np.linalg.lstsq(x, table.actual)[0]).round(6))


def as_backtest(table: pd.DataFrame) -> pd.DataFrame:
    """Series of very different sizes, each with two windows of five days."""
    series, day = np.divmod(np.arange(len(table)), 10)
    days = np.datetime_as_string(np.arange("2026-01", "2026-02", dtype="datetime64[D]"))
    size = np.exp(noise(table, 4))[series]
    when = {"unique_id": series, "ds": days[day + 1], "cutoff": days[day // 5 * 5]}
    return pd.DataFrame(when | {"y": table.actual * size, "ETS": table.predicted * size}).round(3)


@dataclass(frozen=True)
class Job:
    rows: int
    change: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table
    file: str = "model.csv"
    dialect: tuple[str, str] = (",", ".")
    baseline: bool = False
    command: str = "report"
    by: str | None = None


JOBS = {f"{rows:,} rows": Job(rows) for rows in (1_000, 100_000, 1_000_000, 10_000_000)} | {
    "100,000 rows, 20 more columns": Job(100_000, widened(20, "x")),
    "100,000 rows, 200 more columns": Job(100_000, widened(200, "x")),
    "100,000 rows, 10 models": Job(100_000, widened(9, "predicted_", "predicted")),
    "1,000 rows, with a baseline": Job(1_000, baseline=True),
    "1,000,000 rows, with a baseline": Job(1_000_000, baseline=True),
    "1,000,000 rows, 100,000 labels": Job(1_000_000, with_labels),
    "1,000,000 rows, by 100,000 labels": Job(1_000_000, with_labels, by="customer"),
    "1,000,000 rows, weighted": Job(1_000_000, with_weights),
    "1,000,000 rows, with a split": Job(1_000_000, with_split),
    "1,000,000 rows, 20 quantiles": Job(1_000_000, with_quantiles),
    "1,000,000 rows, fitted in sample": Job(1_000_000, fitted_in_sample),
    "1,000,000 rows, 100,000 series": Job(1_000_000, as_backtest),
    "1,000,000 rows, decimal commas": Job(1_000_000, dialect=(";", ",")),
    "1,000,000 rows, currency signs": Job(1_000_000, as_money),
    "1,000,000 rows, Parquet": Job(1_000_000, file="model.parquet"),
    "Lineup of 1,000,000 rows": Job(1_000_000, command="lineup"),
    "Lesson": Job(0, command="lesson"),
}
HUGE = {"50,000,000 rows": Job(50_000_000)}


def write_inputs(name: str, folder: Path) -> None:
    job = (JOBS | HUGE)[name]
    for first in range(0, job.rows, ROWS_AT_ONCE):
        table = job.change(predictions(min(job.rows, ROWS_AT_ONCE), first))
        if job.baseline:
            older = table.assign(predicted=(table.predicted + 9 * noise(table, 1)).round(3))
            older.to_csv(folder / "old.csv", index=False)
        if job.file.endswith(".parquet"):
            table.to_parquet(folder / job.file)
        else:
            sep, decimal = job.dialect
            options = {"index": False, "header": not first, "sep": sep, "decimal": decimal}
            table.to_csv(folder / job.file, mode="a", **options)


def commands(job: Job) -> dict[str, list[str]]:
    """The same job through the command and, for a report, through Python."""
    command = [sys.executable, "-m", "residlab", job.command, *[job.file] * bool(job.rows)]
    options = {"baseline": "old.csv" if job.baseline else None, "by": job.by}
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    ways = {"command": [*command, "-o", "out.html", *flags]}
    if job.command == "report":
        call = f"diagnose({job.file!r}, **{options})"
        ways["python"] = [
            sys.executable,
            "-c",
            f"import residlab; residlab.{call}.save('out.html')",
        ]
    return ways


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="jobs with this text in their name")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--huge", action="store_true", help="50 million rows; needs 3 GB of disk")
    options = parser.parse_args()
    print("| Job | Command | Python | Memory | Page |\n| --- | ---: | ---: | ---: | ---: |")
    for name, job in (HUGE if options.huge else JOBS).items():
        if options.only not in name:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            # In its own process, as a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_inputs, name, folder).result()
            runs = {
                way: [timed(command, folder) for _ in range(options.runs)]
                for way, command in commands(job).items()
            }
            kilobytes = (folder / "out.html").stat().st_size / 1_000
        seconds = {way: f"{statistics.median(s for s, _ in runs[way]):.1f} s" for way in runs}
        memory = max(megabytes for _, megabytes in runs["command"])
        cells = name, seconds["command"], seconds.get("python", ""), f"{memory:,.0f} MB"
        print(f"| {' | '.join(cells)} | {kilobytes:,.0f} kB |", flush=True)


if __name__ == "__main__":
    main()
