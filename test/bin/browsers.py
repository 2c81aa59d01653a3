"""Drives headless Chromium and Firefox for `browse`, with no network."""

import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import time
from typing import Any

Point = tuple[int, int]

# Windows's code for each key, which Chromium wants, and WebDriver's character.
KEYS = {
    "Backspace": (8, "\ue003"), "Tab": (9, "\ue004"), "Enter": (13, "\ue006"),
    "Escape": (27, "\ue00c"), "PageUp": (33, "\ue00e"),
    "PageDown": (34, "\ue00f"), "End": (35, "\ue010"), "Home": (36, "\ue011"),
    "ArrowLeft": (37, "\ue012"), "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"), "ArrowDown": (40, "\ue015"),
}
SHIFT = "\ue008"


class Chromium:
    """Speaks the DevTools protocol over pipes, so that no port is opened."""

    TROUBLE = ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")

    def __init__(self, folder: str) -> None:
        flags = [
            "--headless", "--remote-debugging-pipe", "--disable-gpu",
            f"--user-data-dir={folder}", "--no-first-run", "--disable-quic",
            "--disable-background-networking", "--disable-component-update",
            "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
            "--disable-dev-shm-usage"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium refuses root otherwise.
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 0</dev/null 1>&2',
             "sh", *flags, "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log)
        self.opened: set[str] = set()
        self.unread = b""
        self.calls = 0
        self.arrived = False
        self.session: dict[str, str] = {}

    def start(self) -> None:
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call(
            "Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def check_errors(self) -> None:
        """Each was reported as it came."""

    def close(self) -> None:
        # Chromium ends when its pipe closes.
        self.process.communicate()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                self.log.seek(0)
                sys.exit(f"browse: Chromium ended:\n{self.log.read()}")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params", {})
        self.arrived |= (
            event in ("Page.loadEventFired", "Page.navigatedWithinDocument")
            or details.get("type") == "BackForwardCacheRestore")
        if (event in self.TROUBLE or "error" in message
                or details.get("entry", {}).get("level") == "error"
                or details.get("request", {}).get("url") not in
                (None, *self.opened)):
            sys.exit(f"browse: {message}")
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        self.process.stdin.write(
            json.dumps(request | self.session).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            pass
        return message["result"]

    def navigate(self, method: str, **params: Any) -> None:
        self.arrived = False
        self.call(method, **params)
        while not self.arrived:
            self.receive()

    def open(self, url: str) -> None:
        self.opened.add(url.partition("#")[0])
        self.navigate("Page.navigate", url=url)

    def reload(self) -> None:
        self.navigate("Page.reload")

    def travel(self, step: int) -> None:
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] + step]
        self.navigate("Page.navigateToHistoryEntry", entryId=entry["id"])

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", returnByValue=True,
                           awaitPromise=True, expression=expression)
        if "exceptionDetails" in answer:
            sys.exit(f"browse: {expression}: {answer['result']}")
        return answer["result"].get("value")

    def mouse(self, kind: str, point: Point, **details: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0],
                  y=point[1], **details)

    def move(self, point: Point) -> None:
        self.mouse("mouseMoved", point)

    def drag(self, start: Point, end: Point) -> None:
        self.move(start)
        self.mouse("mousePressed", start, button="left", clickCount=1)
        if end != start:
            self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def type(self, text: str) -> None:
        self.call("Input.insertText", text=text)

    def press(self, key: str, shift: bool) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key,
                      windowsVirtualKeyCode=KEYS.get(key, (0, ""))[0],
                      modifiers=8 * shift)

    def prefer(self, theme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": theme}])

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width,
                  height=height, deviceScaleFactor=1, mobile=False)

    def screenshot(self) -> Any:
        return self.call("Page.captureScreenshot")["data"]


class Firefox:
    """Speaks Marionette, on a loopback port that Firefox chooses. A message is
    its length, a colon, and a JSON list."""

    PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True,
                   "focusmanager.testmode": True}

    def __init__(self, folder: str) -> None:
        self.folder = pathlib.Path(folder)
        (self.folder / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in self.PREFERENCES.items()))
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote",
             "--profile", folder, "about:blank"],
            env=os.environ | {"HOME": folder,
                              "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
            stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log)

    def start(self) -> None:
        port = self.folder / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            if self.process.poll() is not None:
                self.log.seek(0)
                sys.exit(f"browse: Firefox ended:\n{self.log.read()}")
            time.sleep(0.05)
        self.stream = socket.create_connection(
            ("127.0.0.1", int(port.read_text()))).makefile("rwb")
        self.receive()
        self.call("NewSession")

    def check_errors(self) -> None:
        if errors := self.in_browser(
                "return Services.console.getMessageArray().filter(m => "
                "m.sourceName?.startsWith('file:') && !m.flags).map(String)"):
            sys.exit(f"browse: {errors}")

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **params: Any) -> Any:
        name = command if ":" in command else f"WebDriver:{command}"
        request = json.dumps([0, 1, name, params]).encode()
        self.stream.write(b"%d:%s" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            sys.exit(f"browse: {command}: {error}")
        return result

    def script(self, text: str) -> Any:
        return self.call("ExecuteScript", script=text, args=[])["value"]

    def in_browser(self, text: str) -> Any:
        self.call("Marionette:SetContext", value="chrome")
        result = self.script(text)
        self.call("Marionette:SetContext", value="content")
        return result

    def open(self, url: str) -> None:
        self.call("Navigate", url=url)

    def reload(self) -> None:
        self.call("Refresh")

    def travel(self, step: int) -> None:
        self.call("Back" if step < 0 else "Forward")

    def evaluate(self, expression: str) -> Any:
        return self.script(f"return {expression}")

    def act(self, kind: str, *actions: dict[str, Any]) -> None:
        self.call("PerformActions",
                  actions=[{"type": kind, "id": kind, "actions": actions}])

    @staticmethod
    def step_to(point: Point) -> dict[str, Any]:
        return {"type": "pointerMove", "x": point[0], "y": point[1]}

    def move(self, point: Point) -> None:
        self.act("pointer", self.step_to(point))

    def drag(self, start: Point, end: Point) -> None:
        self.act("pointer", self.step_to(start),
                 {"type": "pointerDown", "button": 0}, self.step_to(end),
                 {"type": "pointerUp", "button": 0})

    def type(self, text: str) -> None:
        for character in text:
            self.press(character, False)

    def press(self, key: str, shift: bool) -> None:
        held = [SHIFT] * shift + [KEYS.get(key, (0, key))[1]]
        self.act("key", *({"type": "keyDown", "value": k} for k in held),
                 *({"type": "keyUp", "value": k} for k in reversed(held)))

    def prefer(self, theme: str) -> None:
        self.in_browser(
            "Services.prefs.setIntPref('layout.css.prefers-color-scheme."
            f"content-override', {int(theme == 'light')})")

    def resize(self, width: int, height: int) -> None:
        across, down = self.evaluate(
            "[outerWidth - innerWidth, outerHeight - innerHeight]")
        self.call("SetWindowRect", width=width + across, height=height + down)

    def screenshot(self) -> Any:
        return self.call("TakeScreenshot", full=False)["value"]


Browser = Chromium | Firefox
