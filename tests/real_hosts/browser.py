"""Headless Chromium, driven over its debugging pipe, so that keys and clicks are real ones."""

import base64
import itertools
import json
import os
import select
import subprocess

from tests.real_hosts.conftest import isolation

_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowDown": 40}
_SETTLED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    def __init__(self, profile):
        flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
        flags += ["--remote-debugging-pipe", f"--user-data-dir={profile}"]
        if os.geteuid() == 0 or isolation():
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3, and answers on 4.
        command = [*isolation(), "sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", "chromium", *flags]
        environment = {"HOME": str(profile), "PATH": os.environ["PATH"]}
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._numbers = itertools.count(1)
        self._unread = b""
        self._session = {}
        self.errors = []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Runtime.enable")
        self.send("Page.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self._session = {}
        self.send("Browser.close")
        self._process.communicate(timeout=60)

    def send(self, method, **params):
        number = self._post(method, params)
        answer = self._wait_for(lambda message: message.get("id") == number)
        assert "error" not in answer, answer
        return answer["result"]

    def _post(self, method, params):
        number = next(self._numbers)
        self._process.stdin.write(
            json.dumps({"id": number, "method": method, "params": params} | self._session).encode()
        )
        self._process.stdin.write(b"\0")
        self._process.stdin.flush()
        return number

    def _wait_for(self, is_wanted):
        while True:
            while b"\0" not in self._unread:
                assert select.select([self._process.stdout], [], [], 120)[0], "Chromium does not answer"
                received = os.read(self._process.stdout.fileno(), 1 << 20)
                assert received, "Chromium has ended"
                self._unread += received
            text, _, self._unread = self._unread.partition(b"\0")
            message = json.loads(text)
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(message["params"])
            if is_wanted(message):
                return message

    def open(self, url, *, size=(1280, 800), media=None):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1, mobile=False
        )
        features = [{"name": name, "value": value} for name, value in (media or {}).items()]
        self.send("Emulation.setEmulatedMedia", features=features)
        # An address that differs only in its fragment would not load the page again.
        for address in ("about:blank", url):
            self._post("Page.navigate", {"url": address})
            self._wait_for(lambda message: message.get("method") == "Page.loadEventFired")

    def value(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="it.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => {expression})")

    def click(self, selector, text=""):
        """Scrolls to the first such element whose text starts so, and clicks near its corner."""
        x, y = self.value(f"""{{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const found = all.find((it) => it.textContent.startsWith({json.dumps(text)}));
            found.scrollIntoView({{ block: "nearest" }});
            const box = found.getClientRects()[0];
            [box.left + 6, box.top + 6];
        }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.value(_SETTLED)

    def press(self, key):
        for kind in ("rawKeyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=_KEY_CODES[key])
        self.value(_SETTLED)

    def type(self, text):
        self.send("Input.insertText", text=text)

    def screenshot(self, **options):
        return base64.b64decode(self.send("Page.captureScreenshot", **options)["data"])
