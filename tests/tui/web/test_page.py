"""The real command and the real app, in headless Chromium."""

import socket

import pytest
from selenium.webdriver import Keys
from support.browser import CHROMIUM, DRIVER, Browser, Served, wait_until
from support.terminal import alive
from yarl import URL

from fitscope.presets.export.model_file import load_model
from fitscope.presets.files import load_preset
from fitscope.tui.web.addresses import network_addresses

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="Chromium is not installed.")

PRESET = ("--preset", "line-exact")
PASTE = """
const field = document.body.appendChild(document.createElement("textarea"));
field.id = "pasted";
field.focus();
"""


def download(browser, kind, name):
    browser.type("e")
    browser.wait_for("Download")
    browser.type(kind, Keys.ENTER)
    browser.wait_for((browser.downloads / name).exists)
    return browser.downloads / name


def test_a_visit_from_a_laptop(tmp_path):
    with Served(*PRESET) as served, Browser(tmp_path) as browser:
        browser.open(f"{served.link}?ping=http://127.0.0.1:1/&delay=1")
        browser.wait_for("converged")
        browser.type("?")
        browser.wait_for("Nudge it down")
        browser.type(Keys.ESCAPE)
        browser.wait_for("tab plots")
        browser.type(Keys.TAB)
        browser.wait_for("tab settings")
        fit = browser.text

        preset = load_preset(str(download(browser, "preset", "my-preset.toml")))
        assert preset.section("data") == load_preset(PRESET[1]).section("data")
        model = load_model(download(browser, "model", "model.fitscope"))
        assert f"y = {model.predict([[0.0]])[0]:.3f} + " in fit

        own = (served.link, served.link.replace("http", "ws", 1), "data:")
        requests = browser.requests()
        assert len(requests) > 5 and all(url.startswith(own) for url in requests), requests
        assert not browser.errors()

        processes = served.children
        assert len(processes) == 2  # the app and its worker
        browser.close_tab()
        wait_until(lambda: not alive(processes))


def test_a_tablet_waits_for_a_place_and_works_by_touch(tmp_path):
    # Any address but loopback needs the token, and denies the page a secure context.
    host = [*network_addresses({socket.AF_INET}), "127.0.0.1"][0]
    with Served(*PRESET, "--host", host, "--visitors", "1") as served, Browser(tmp_path) as browser:
        assert bool(URL(served.link).path.strip("/")) == (host != "127.0.0.1")
        first = browser.open(served.link)
        browser.wait_for("q quit")
        tablet = browser.open(served.link, (600, 400), touch=True)
        browser.wait_for("Every place is taken")
        browser.driver.switch_to.window(first)
        browser.type("q")
        browser.wait_for("Start again")

        browser.driver.switch_to.window(tablet)
        browser.wait_for("converged")
        lines = browser.text.split("\n")
        assert len(lines) >= 24 and len(lines[0]) >= 80
        screen = browser.find(".xterm-screen").rect
        assert screen["x"] + screen["width"] <= 600
        assert screen["y"] + screen["height"] <= browser.find("#keys").rect["y"]

        browser.touch(browser.position_of("4 Metrics"))
        browser.wait_for("Residuals")
        browser.find("[data-key=tab]").click()
        browser.wait_for("tab plots")
        field = browser.find(".xterm textarea")
        assert field.get_property("inputMode") == "none"
        browser.find("#keyboard").click()
        assert field.get_property("inputMode") == "text"
        assert browser.driver.switch_to.active_element == field

        browser.type("e", Keys.ENTER)
        browser.wait_for("Sent my-preset.toml")
        browser.wait_for(lambda: browser.find("#hint").is_displayed() or host == "127.0.0.1")
        browser.type("c")
        browser.wait_for("clipboard")
        browser.driver.execute_script(PASTE)
        browser.find("#pasted").send_keys(Keys.CONTROL, "v")
        assert browser.find("#pasted").get_property("value").startswith("fitscope --")

        served.process.terminate()
        browser.wait_for("The server has stopped")
