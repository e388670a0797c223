"""Measure power and false alarms: python -m benchmarks.verdicts"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

import residlab
from benchmarks import families, role_families
from residlab.teaching.simulate import Case

SIZES = (11, 25, 100, 400, 1_000, 4_000, 20_000)
FAMILIES = families.FAMILIES | role_families.FAMILIES
ALWAYS_CHECKED = ("curve", "fan", "drift", "outliers")
SHARED_ROWS = 0.6  # of the rows that were planted or named


def judge(case: Case) -> dict[str, Any]:
    """What was planted and what was named, and how the verdict differs from the right one."""
    (model,) = residlab.diagnose(case.table, **case.options).to_dict()["models"]
    findings = model["findings"]
    named = {finding["pattern"] for finding in findings}
    clear = {finding["pattern"] for finding in findings if finding["confidence"] == "clear"}
    rows = {row for finding in findings for row in finding["rows"]}
    if model["influence"] and model["influence"]["rows"]:
        named, clear = named | {"influence"}, clear | {"influence"}
        rows = set(model["influence"]["rows"]) if "influence" in case.patterns else rows
    named -= case.optional
    columns = {column for finding in findings for column in finding["columns"]} - case.optional
    mistake = ", ".join(
        f"{'false' if p in named else 'missed'} {p}" for p in sorted(named ^ case.patterns)
    )
    if not mistake and columns != case.columns:
        mistake = "wrong columns"
    elif not mistake and len(rows & case.rows) < SHARED_ROWS * len(rows | case.rows):
        mistake = "wrong rows"
    applies = {*ALWAYS_CHECKED} - case.optional
    applies |= {"coverage"} if model["bands"] or model["quantiles"] else set()
    applies |= {"influence"} if model["influence"] else set()
    absent = applies - case.patterns
    return {
        "mistake": mistake,
        "planted": case.patterns,
        "absent": absent,
        "found": named & case.patterns,
        "false": named & absent,
        "false and clear": clear & absent,
    }


def gain_error(case: Case) -> float | None:
    """A lone finding's gain, less what the true correction removes from the RMSE."""
    if case.correction is None or not case.correction.any():
        return None
    findings = residlab.diagnose(case.table).to_dict()["models"][0]["findings"]
    if len(findings) != 1:
        return None
    residual = case.table.actual - case.table.predicted
    truth = 1 - np.sqrt(((residual - case.correction) ** 2).mean() / (residual**2).mean())
    return findings[0]["gain"] - truth


def cases(
    seed: int, repeats: int, sizes: Sequence[int], only: str = ""
) -> Iterator[tuple[str, int, Case]]:
    for name, (make, fewest) in FAMILIES.items():
        for rows in (rows for rows in sizes if rows >= fewest and only in name):
            for repeat in range(repeats):
                rng = np.random.default_rng([seed, zlib.crc32(name.encode()), rows, repeat])
                yield name, rows, make(rng, rows)


def run(seed: int, repeats: int, sizes: Sequence[int] = SIZES, only: str = "") -> pd.DataFrame:
    results = pd.DataFrame(
        {"family": name, "rows": n} | judge(case)
        for name, n, case in cases(seed, repeats, sizes, only)
    )
    return results.assign(kind=results.family.str.split("_").str[0], right=results.mistake == "")


def by_pattern(results: pd.DataFrame) -> pd.DataFrame:
    """Power among the tables with a pattern, and false alarms among those checked without it."""
    names = ["planted", "found", "absent", "false", "false and clear"]
    table = pd.DataFrame({name: results[name].explode().value_counts() for name in names})
    table = table.fillna(0).astype(int).rename_axis(None)
    among = {"found": "planted", "false": "absent", "false and clear": "absent"}
    return table.assign(**{name: table[name] / table[whole] for name, whole in among.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=10, help="tables for each family and size")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--only", default="", help="families with this text in their name")
    parser.add_argument("--gain", action="store_true", help="measure the gains' errors instead")
    options = vars(parser.parse_args())
    if options.pop("gain"):
        flawed = (case for name, _, case in cases(**options) if name.startswith(("curve", "drift")))
        errors = pd.Series(map(gain_error, flawed), dtype=float).dropna().abs()
        print(f"{len(errors):,} gains: {(errors <= 0.03).mean():.1%} within 3 points,", end=" ")
        print(f"off by {100 * errors.mean():.1f} on average and {100 * errors.max():.1f} at most")
        return
    results = run(**options)
    for name, wrong in results[~results.right].groupby("family", sort=False):
        tally = wrong.groupby(["mistake", "rows"]).size()
        print(f"{name}:", "; ".join(f"{k} {what} at {n}" for (what, n), k in tally.items()))  # type: ignore[misc]
    shares = results.pivot_table("right", "kind", "rows", margins=True, margins_name="all")
    print(shares.to_string(float_format="{:.1%}".format, na_rep=""))
    print(by_pattern(results).to_string(float_format="{:.1%}".format, na_rep=""))
    print(f"{len(results):,} tables in {results.family.nunique()} families")


if __name__ == "__main__":
    main()
