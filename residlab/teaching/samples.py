"""The sample files that ship with the package."""

import difflib
import os
from importlib.resources import files
from pathlib import Path

lazy import pandas as pd

from residlab.errors import InputError

# Each sample's name and its line in `residlab samples`. All the data are simulated.
SAMPLES = {
    "delivery": "Delivery times in minutes, with two flaws to find",
    "healthy": "Adult height in cm from the parents' heights; nothing is wrong",
    "curve": "Stopping distance in metres, fitted as a straight line in speed",
    "curve-fixed": "The same stops, refitted with speed squared",
    "fan": "Used-car prices in euros; dearer cars scatter more",
    "fan-fixed": "The same cars, refitted on the log of the price",
    "drift": "Wheat yield in tonnes a hectare, from a model not told the soil",
    "drift-fixed": "The same fields, refitted with the soil",
    "outliers": "Lambs' weights in kg, three typed with a slipped decimal",
    "outliers-fixed": "The same lambs, refitted with those three corrected",
    "leverage": "House prices in thousands; one huge house steers the fitted line",
    "claims": "Van insurance claims, with weights and a split; one group claims double",
    "backtest": "Daily sales of five shops, forecast a week ahead, with 80% intervals",
    "mystery-a": "Exam marks from hours of study, for a lineup that nobody has seen",
    "mystery-b": "Homes' electricity use from floor area, for another such lineup",
}


def sample_path(name: str) -> Path:
    """Where the installed copy of a sample is."""
    if name not in SAMPLES:
        near = difflib.get_close_matches(str(name).lower(), SAMPLES, n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise InputError(f"No sample is named {name!r}.{hint} Choose from: {', '.join(SAMPLES)}.")
    return Path(str(files("residlab.samples") / f"{name}.csv"))


def load_sample(name: str) -> pd.DataFrame:
    """One of the simulated samples, ready for `residlab.diagnose`."""
    return pd.read_csv(sample_path(name))


def copy_samples(folder: str | os.PathLike[str]) -> list[Path]:
    """Copy every sample into a folder, or none if that would replace a different file."""
    contents = {Path(folder, f"{name}.csv"): sample_path(name).read_bytes() for name in SAMPLES}
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(
                    f"{path} exists and differs from the sample, so nothing was copied. "
                    "Move it, or choose another folder."
                )
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            if not path.exists():
                path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"Cannot copy the samples to {folder}: {error.strerror}. Choose another folder."
        ) from error
    return list(contents)
