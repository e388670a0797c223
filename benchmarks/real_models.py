"""Score the verdicts on really fitted models: python -m benchmarks.real_models"""

import argparse
import pickle
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import residlab
from benchmarks.fitted import DATA, Fitted, fit_all, load

HEADROOM_POINTS, HEADROOM_SHARE = 0.03, 0.25  # either is near enough to the reference


def marks(case: Fitted) -> Iterator[tuple[str, bool, str]]:
    """Each measure that applies, whether the report met it, and what it said."""
    result = residlab.diagnose(case.table, "actual", "predicted", case.baseline).to_dict()
    model = result["models"][0]
    if case.kind == "plain":
        gain, near = model["headroom"]["gain"], max(HEADROOM_POINTS, HEADROOM_SHARE * case.headroom)
        yield "headroom", abs(gain - case.headroom) <= near, f"{gain:.1%} for {case.headroom:.1%}"
        return
    change = result["comparison"]["models"][0]
    if case.kind == "retrain":
        new = [e for e in change["findings"] if e["status"] in ("new", "stronger")]
        is_quiet = change["verdict"] != "worse" and all(
            e["finding"]["confidence"] != "clear" for e in new
        )
        yield "retrain", is_quiet, f"{change['reasons']}, {len(new)} new findings"
        return
    first = next((f for f in model["findings"] if f["pattern"] in ("curve", "drift")), {})
    said = f"{first.get('shape')} {first.get('columns')}"
    if case.culprit:
        yield "culprit", case.culprit in first.get("columns", []), said
    else:
        yield "factor", first.get("shape") == "factor", said
    yield "caught", change["verdict"] == "worse", change["verdict"]


def cases(name: str, seed: int, cache: Path | None) -> list[Fitted]:
    path = cache and cache / f"{name}-{seed}.pickle"
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    fitted = list(fit_all(*load(name), seed))
    if path:
        path.write_bytes(pickle.dumps(fitted))
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--only", default="", help="data sets with this text in their name")
    parser.add_argument("--cache", type=Path, help="a folder of yours to keep the fits in")
    options = parser.parse_args()
    results = []
    for name in (name for name in DATA if options.only in name):
        for seed in options.seeds:
            for case in cases(name, seed, options.cache):
                for measure, right, said in marks(case):
                    results.append((measure, right))
                    if not right:
                        print(f"{measure}: {name}, seed {seed}, {case.name}: {said}", flush=True)
    tally = pd.DataFrame(results, columns=["measure", "right"]).groupby("measure").right
    print(tally.agg(right="sum", of="count", share="mean").round(3).to_string())


if __name__ == "__main__":
    main()
