"""The real `fitscope serve`, and headless Chromium as its visitor."""

import json
import os
import shutil
import subprocess
import time

from selenium import webdriver
from selenium.webdriver.common.by import By

from .terminal import FITSCOPE, descendants

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
SWITCHES = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
SWITCHES += ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
SWITCHES += ["--no-sandbox"] if os.geteuid() == 0 else []  # as root, it will not start with one
READ_SCREEN = """
const { terminal } = await import(new URL("static/page.js", location.href));
const line = (_, row) => terminal.buffer.active.getLine(row).translateToString();
return Array.from({ length: terminal.rows }, line).join("\\n");
"""


def wait_until(is_done, describe=lambda: "", seconds=120):
    end = time.monotonic() + seconds
    while not (result := is_done()):
        assert time.monotonic() < end, describe()
        time.sleep(0.05)
    return result


class Served:
    """The command on a free port. `link` is the first that it prints."""

    def __init__(self, *arguments):
        command = [FITSCOPE, "serve", "--port", "0", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
        self.link = next((line.strip() for line in self.process.stdout if "://" in line), "")
        assert self.link, self.process.stderr.read()
        self._compilers = descendants(self.process.pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    @property
    def children(self):
        """The visitors' processes."""
        return [pid for pid in descendants(self.process.pid) if pid not in self._compilers]


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        for switch in SWITCHES:
            options.add_argument(switch)
        options.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))
        self.downloads, self._blank_tab = downloads, self.driver.current_window_handle

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, link, size=(1366, 700), *, touch=False):
        """Open a new tab, and return its handle."""
        self.driver.switch_to.new_window("tab")
        self.resize(*size, touch=touch)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
        self.driver.get(link)
        return self.driver.current_window_handle

    def resize(self, width, height, *, touch=False):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def close_tab(self):
        self.driver.close()
        self.driver.switch_to.window(self._blank_tab)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def type(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def position_of(self, text):
        """Return the middle of the first cell that shows this text, in the page's pixels."""
        lines, screen = self.text.split("\n"), self.find(".xterm-screen").rect
        row = next(row for row, line in enumerate(lines) if text in line)
        x = screen["x"] + (lines[row].index(text) + 0.5) * screen["width"] / len(lines[row])
        return x, screen["y"] + (row + 0.5) * screen["height"] / len(lines)

    def touch(self, *positions):
        """Put a finger on the first position, move it through the rest, and lift it."""
        first, *rest = ([{"x": x, "y": y}] for x, y in positions)
        steps = [("touchStart", first), *(("touchMove", each) for each in rest), ("touchEnd", [])]
        for kind, points in steps:
            event = {"type": kind, "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    @property
    def text(self):
        """The notice if one is shown, and else the terminal's screen."""
        return self.find("#notice").text or self.driver.execute_script(READ_SCREEN)

    def wait_for(self, wanted):
        """Wait for some text, or for a function to return true."""
        is_done = wanted if callable(wanted) else lambda: wanted in self.text
        return wait_until(is_done, lambda: f"No {wanted!r} on:\n{self.text}")

    def requests(self):
        """Return the addresses that were asked for since the last call."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        wanted = ("Network.requestWillBeSent", "Network.webSocketCreated")
        details = [event["params"] for event in events if event["method"] in wanted]
        return [each.get("request", each)["url"] for each in details]

    def errors(self):
        """Return the errors in the console since the last call, such as a refused request."""
        return [e["message"] for e in self.driver.get_log("browser") if e["level"] == "SEVERE"]
