"""The action's second half: write the job's summary, and keep one comment up to date.

It needs only the standard library, so that it also runs when residlab could not be installed.
"""

import json
import os
from pathlib import Path
from typing import Any

import events
import inputs
from github_api import ApiError, Refused, listing, persist, request


def compose(event: events.Event) -> str:
    summary, problem = os.environ["REPORT_SUMMARY"], os.environ["REPORT_PROBLEM"]
    parts = []
    # This leads, because the report's own heading can be good news while a bound fails.
    if problem or not summary:
        why = problem or "residlab could not be run. The job's log says why."
        parts.append(f"### ❌ The check failed\n\n{why}")
    if summary:
        parts.append(Path(summary).read_text(encoding="utf-8").rstrip())

    footer = []
    if url := os.environ["REPORT_URL"]:
        verb = "Download" if os.environ["REPORT_ZIPPED"] == "true" else "Open"
        footer.append(f"[{verb} the full report]({url})")
    run = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"
    footer.append(f"[Log]({run.format_map(os.environ)})")
    if commit := events.commit(event):
        footer.append(f"Commit {commit}")
    return "\n\n".join([*parts, " · ".join(footer)]) + "\n"


def is_ours(comment: dict[str, Any]) -> bool:
    """Anyone can paste the marker, and their comment is not ours to rewrite."""
    author = comment["user"] or {}
    try:
        return bool(author.get("login") == request("GET", "/user")["login"])
    except Refused:
        # The workflow's own token belongs to an app, not a user.
        return author.get("type") == "Bot"


def keep_comment(event: events.Event, text: str) -> None:
    number = events.pull_request(event)
    if number is None:
        print("This run is not about a pull request, so the result is in the job's summary only.")
        return
    marker = f"<!-- residlab:{inputs.key()} -->"
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    content = {"body": f"{marker}\n{text}"}
    for comment in listing(f"{issues}/{number}/comments"):
        if (comment["body"] or "").startswith(marker) and is_ours(comment):
            request("PATCH", f"{issues}/comments/{comment['id']}", content)
            return
    request("POST", f"{issues}/{number}/comments", content)


def warn(why: object) -> None:
    print(
        f"::warning title=residlab::Could not comment: {why}. The result is in the job's summary, "
        "and an earlier comment may be out of date."
    )


def main() -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    text = compose(event)
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(text)
    if not inputs.wants_comment():
        return
    try:
        persist(lambda: keep_comment(event, text))
    except Refused:
        warn("the token is a fork's, or lacks 'pull-requests: write'")
    except (ApiError, events.Unplaced) as error:
        warn(error)


if __name__ == "__main__":
    main()
