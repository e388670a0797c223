"""Which pull request and commit a run is about. Each kind of event keeps them elsewhere."""

import os
from typing import Any

from github_api import listing

Event = dict[str, Any]


class Unplaced(Exception):
    """The run is about a pull request, but there is no telling which."""


def pull_request(event: Event) -> int | None:
    """Its number, or None if the run is not about one."""
    if "pull_request" in event:
        return int(event["pull_request"]["number"])
    if "pull_request" in event.get("issue", {}):
        return int(event["issue"]["number"])
    if event.get("workflow_run", {}).get("event", "").startswith("pull_request"):
        return _behind(event["workflow_run"])
    return None


def commit(event: Event) -> str:
    """The head of the change, where the event says."""
    if "pull_request" in event:
        return str(event["pull_request"]["head"]["sha"])
    return str(event.get("workflow_run", {}).get("head_sha", ""))


def _behind(run: Event) -> int:
    """The run's own list of pull requests is empty for a fork's, so GitHub is asked."""
    numbers = []
    if source := run["head_repository"]:  # None once a fork is deleted
        head = f"{source['owner']['login']}:{run['head_branch']}"
        found = listing(f"/repos/{os.environ['GITHUB_REPOSITORY']}/pulls", state="open", head=head)
        # A slow run of an earlier commit must not replace the result of a later one.
        numbers = [int(each["number"]) for each in found if each["head"]["sha"] == run["head_sha"]]
    if len(numbers) != 1:
        how_many = "more than one" if numbers else "no"
        raise Unplaced(f"the run's commit is the head of {how_many} open pull request")
    return numbers[0]
