"""A mouse, a keyboard and eyes on one page, alike in Chromium and in Firefox.

Playwright drives only its own build of Firefox, so the system's is driven by WebDriver BiDi.
"""

import base64
import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

PATIENCE = 120  # seconds, for a machine that is busy with other tests
OFFLINE = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Space": " ", "ArrowRight": "\ue014"}


class Tab:
    def find(self, selector, index=0):
        return f"document.querySelectorAll({json.dumps(selector)})[{index}]"

    def box(self, selector, index=0):
        """Where it is on the screen, once scrolled to."""
        self.run(f"{self.find(selector, index)}.scrollIntoView({{block: 'center'}})")
        box = self.run(f"{self.find(selector, index)}.getBoundingClientRect().toJSON()")
        return {side: round(box[side]) for side in ("x", "y", "width", "height")}

    def click(self, selector, index=0):
        """At its centre, whatever is there to take the click."""
        box = self.box(selector, index)
        self.click_at(box["x"] + box["width"] // 2, box["y"] + box["height"] // 2)

    def still_picture(self, selector):
        """Once the page is at rest: a key such as Space starts a scroll that takes a while."""
        seen = []
        while len(seen) < 3 or len(set(seen[-3:])) > 1:
            assert len(seen) < 100, "the page never came to rest"
            seen.append(self.picture(selector))
        return seen[-1]

    def text(self, selector, index=0):
        return " ".join(self.run(f"{self.find(selector, index)}.innerText").split())


class ChromiumTab(Tab):
    def __init__(self, page):
        self.run, self.click_at, self.press = page.evaluate, page.mouse.click, page.keyboard.press
        self.page = page

    def picture(self, selector):
        return self.page.screenshot(clip=self.box(selector))


class FirefoxTab(Tab):
    def __init__(self, socket):
        self.socket, self.sent = socket, 0
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.on_page("browsingContext.setViewport", viewport={"width": 1280, "height": 720})

    def send(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(PATIENCE))
        assert (reply["id"], reply["type"]) == (self.sent, "success"), reply
        return reply["result"]

    def on_page(self, method, **params):
        return self.send(method, context=self.context, **params)

    def open(self, path):
        self.on_page("browsingContext.navigate", url=path.as_uri(), wait="complete")

    def run(self, code):
        done = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({code}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self.on_page("input.performActions", actions=[source])

    def click_at(self, x, y):
        press = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act("pointer", {"type": "pointerMove", "x": x, "y": y}, *press)

    def press(self, key):
        self.act("key", *({"type": kind, "value": KEYS[key]} for kind in ("keyDown", "keyUp")))

    def picture(self, selector):
        shot = self.on_page(
            "browsingContext.captureScreenshot", clip={"type": "box", **self.box(selector)}
        )
        return base64.b64decode(shot["data"])


@contextmanager
def firefox_tab(executable, profile):
    (profile / "user.js").write_text(OFFLINE)
    flags = ["--headless", "--no-remote", "--remote-debugging-port", "0", "--profile", profile]
    with subprocess.Popen(
        [executable, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as firefox:
        try:
            announced = (re.search(r"listening on (ws://\S+)", line) for line in firefox.stderr)
            address = next(filter(None, announced))[1]
            with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE) as socket:
                yield FirefoxTab(socket)
        finally:
            firefox.kill()
