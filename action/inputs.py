"""The action's inputs, which action.yml puts in the environment."""

import os
from urllib.parse import quote, urlsplit

# Each goes to `residlab report` under its own name, once for each line.
FLAGS = (
    "baseline",
    "fail-on",
    "actual",
    "predicted",
    "actuals",
    "id",
    "show",
    "ignore",
    "objective",
    "tolerance",
    "sample-weight",
    "split",
    "by",
    "series",
    "time",
    "cutoff",
    "horizon",
    "lower",
    "upper",
    "level",
    "encoding",
)
CHOICES = {"upload": ("html", "zip", "none"), "comment": ("true", "false")}


def given(name: str) -> list[str]:
    lines = os.environ[f"INPUTS_{name.upper().replace('-', '_')}"].splitlines()
    return [line.strip() for line in lines if line.strip()]


def mistake() -> str:
    """What is wrong with the choices. To guess could publish what was meant to stay private."""
    for name, choices in CHOICES.items():
        if _word(name) not in ("", *choices):
            return f"The input `{name}` must be {', '.join(choices[:-1])} or {choices[-1]}."
    return ""


def key() -> str:
    """The name, made safe for a file's name and for an HTML comment."""
    return quote(" ".join(given("name")), safe="").replace("%", "_") or "residlab"


def upload() -> str:
    host = urlsplit(os.environ["GITHUB_SERVER_URL"]).hostname or ""
    # upload-artifact refuses any other host as an Enterprise Server.
    supported = host == "github.com" or host.endswith(".ghe.com")
    return _word("upload") or ("html" if supported else "none")


def wants_comment() -> bool:
    return _word("comment") in ("", "true")


def _word(name: str) -> str:
    return " ".join(given(name)).lower()
