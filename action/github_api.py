"""Requests to GitHub's REST API, and when a failed one is worth another try."""

import json
import os
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from time import sleep, time
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

PAGE_SIZE = 100  # the most that the API gives
TIMEOUT_SECONDS = 30  # well past the 10 after which GitHub ends a request itself
TRIES = 5  # with doubling pauses, enough to outlast half a minute's fault
FAULT_PAUSE_SECONDS = 2  # most faults pass at once
LIMIT_PAUSE_SECONDS = 60  # what GitHub asks for when a rate limit names no time
PATIENCE_SECONDS = 300  # for all pauses together: the runner is billed, and the gate is waiting


class ApiError(Exception):
    """A request failed."""


class Refused(ApiError):
    """The token may not do this."""


class Temporary(ApiError):
    """A rate limit or a fault. Unless GitHub named the pause, it doubles with each try."""

    def __init__(self, why: str, pause: float, named: bool = False) -> None:
        super().__init__(why)
        self.pause, self.named = pause, named


def request(method: str, path: str, content: dict[str, str] | None = None) -> Any:
    asked = Request(
        os.environ["GITHUB_API_URL"] + path,
        method=method,
        data=None if content is None else json.dumps(content).encode(),
        headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
    )
    asked.add_unredirected_header("Authorization", f"Bearer {os.environ['INPUTS_TOKEN'].strip()}")
    try:
        try:
            with urlopen(asked, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            with error:
                raise _understand(error) from error
    except (OSError, HTTPException, json.JSONDecodeError) as error:
        raise Temporary(f"GitHub gave no usable answer: {error!r}", FAULT_PAUSE_SECONDS) from error


def listing(path: str, **filters: str) -> Iterator[dict[str, Any]]:
    for page in count(1):
        query = urlencode({**filters, "per_page": PAGE_SIZE, "page": page})
        found = request("GET", f"{path}?{query}")
        yield from found
        if len(found) < PAGE_SIZE:
            return


def persist(work: Callable[[], None]) -> None:
    """Repeat all of `work`, not its last request: a write that seemed to fail may have landed."""
    waited = 0.0
    for tried in count(1):
        try:
            work()
            return
        except Temporary as error:
            pause = error.pause if error.named else error.pause * 2 ** (tried - 1)
            waited += pause
            if tried == TRIES or waited > PATIENCE_SECONDS:
                raise
            print(f"{error}. Trying again in {pause:.0f} s.", flush=True)
            sleep(pause)


def _understand(error: HTTPError) -> ApiError:
    why = f"GitHub answered {error.code}"
    after, reset = (error.headers.get(name, "") for name in ("Retry-After", "X-RateLimit-Reset"))
    spent = error.headers.get("X-RateLimit-Remaining") == "0"
    limited = error.code == HTTPStatus.TOO_MANY_REQUESTS or (
        error.code == HTTPStatus.FORBIDDEN
        and bool(after or spent or b"rate limit" in error.read().lower())
    )
    if limited:
        why = "GitHub's rate limit was reached"
    elif error.code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return Refused(why)
    elif error.code < HTTPStatus.INTERNAL_SERVER_ERROR:
        return ApiError(why)

    if after.isdecimal():
        return Temporary(why, int(after), named=True)
    # A reset that has already passed means that the two clocks differ.
    if spent and reset.isdecimal() and (left := int(reset) - time()) > 0:
        return Temporary(why, left, named=True)
    return Temporary(why, LIMIT_PAUSE_SECONDS if limited else FAULT_PAUSE_SECONDS)
