"""Finding the pull request and its comment, also when GitHub is busy or broken."""

import pytest

MARKER = "<!-- residlab:residlab -->"
OWNER = {"login": "owner", "type": "User"}
PERSON = {"login": "someone", "type": "User"}
OTHER_BOT = {"login": "coverage[bot]", "type": "Bot"}
SECONDARY = "You have exceeded a secondary rate limit."


def results(api):
    return [comment["body"].splitlines()[1] for comment in api.comments]


def workflow_run(**changes):
    run = {
        "event": "pull_request",
        "head_repository": {"owner": {"login": "someone"}},
        "head_branch": "fix/a&b#1",
        "head_sha": "c0ffee1",
        "pull_requests": [],
    }
    return {"workflow_run": run | changes}


def pull(number, owner="someone", sha="c0ffee1"):
    return {"number": number, "head": {"label": f"{owner}:fix/a&b#1", "sha": sha}}


@pytest.mark.parametrize("own_token", [False, True])
def test_only_our_comment_is_updated_on_any_page(publish, api, own_token):
    if own_token:
        api.user = OWNER
    api.add(f"{MARKER} pasted", PERSON)
    api.add("<!-- residlab:another -->", api.user)
    for _ in range(220):
        api.add("Coverage is up.", OTHER_BOT)
    others = [dict(comment) for comment in api.comments]
    api.add(f"{MARKER}\nAll was well.", api.user)
    publish()
    assert api.comments[:-1] == others
    assert "New result" in api.comments[-1]["body"]


@pytest.mark.parametrize("route", ["GET /issues", "GET /user", "PATCH"])
@pytest.mark.parametrize(
    ("status", "headers", "message", "pauses"),
    [
        (403, {"Retry-After": "7"}, "", [7, 7]),
        (429, {"Retry-After": "7"}, "", [7, 7]),
        (503, {"Retry-After": "7"}, "", [7, 7]),
        (403, {}, SECONDARY, [60, 120]),
        (429, {"Retry-After": "soon"}, "", [60, 120]),
        (502, {}, "", [2, 4]),
        (None, {}, "", [2, 4]),
    ],
)
def test_limits_and_faults_are_waited_out(publish, api, route, status, headers, message, pauses):
    api.user = OWNER
    api.add(f"{MARKER}\nAll was well.", OWNER)
    api.fail(route, status, headers, message, times=2)
    done = publish()
    assert (results(api), done.pauses, done.warning) == (["New result"], pauses, "")


@pytest.mark.parametrize(("ahead", "pauses"), [(90, [90]), (-5, [60]), (3000, [])])
def test_a_spent_allowance_is_waited_for_if_it_returns_soon(publish, api, ahead, pauses):
    reset = str(publish.now + ahead)
    api.fail("POST", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset})
    done = publish()
    assert done.pauses == pauses
    assert results(api) == (["New result"] if pauses else [])
    assert ("rate limit" in done.warning) == (not pauses)


def test_a_comment_that_landed_despite_an_error_is_not_posted_twice(publish, api):
    api.fail("POST", 502, lands=True)
    assert publish().pauses == [2]
    assert results(api) == ["New result"]


@pytest.mark.parametrize(
    ("status", "message", "pauses", "warning"),
    [
        (500, "", [2, 4, 8, 16], "answered 500"),
        (403, SECONDARY, [60, 120], "rate limit"),
        (403, "Resource not accessible by integration", [], "pull-requests: write"),
        (401, "", [], "answered 401"),
    ],
)
def test_it_gives_up_with_the_true_reason(publish, api, status, message, pauses, warning):
    api.fail("POST", status, {"X-RateLimit-Remaining": "900"}, message, times=9)
    done = publish()
    assert (api.comments, done.pauses) == ([], pauses)
    assert warning in done.warning


@pytest.mark.parametrize("event", [{"issue": {"number": 7, "pull_request": {}}}, workflow_run()])
def test_other_events_about_a_pull_request_are_posted(publish, api, event):
    api.pulls = [pull(5, owner="another"), pull(7)]
    assert publish(event).warning == ""
    assert results(api) == ["New result"]


@pytest.mark.parametrize(
    "event", [{"ref": "refs/heads/main"}, {"issue": {"number": 7}}, workflow_run(event="push")]
)
def test_events_about_no_pull_request_are_quiet(publish, api, event):
    api.pulls = [pull(7)]
    assert (publish(event).warning, api.comments) == ("", [])


@pytest.mark.parametrize(
    ("event", "pulls", "warning"),
    [
        (workflow_run(), [pull(7, sha="later")], "no open"),
        (workflow_run(), [pull(7), pull(8)], "more than one open"),
        (workflow_run(head_repository=None), [pull(7)], "no open"),
    ],
)
def test_a_run_that_cannot_be_placed_warns(publish, api, event, pulls, warning):
    api.pulls = pulls
    assert warning in publish(event).warning
    assert api.comments == []
