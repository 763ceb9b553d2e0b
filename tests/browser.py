"""Headless Chromium, for the pages that `tabmdp show` writes."""

import os
import shutil

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def chromium(profile):
    """Selenium is given the driver on the PATH, so that it downloads none."""
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS.split(), f"--user-data-dir={profile}", *as_root]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def resize(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


class Page:
    """A page in the browser, as a reader meets it."""

    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "page.html"

    def open(self, html, view="", width=1280, height=800):
        self.path.write_text(html, "utf-8")
        resize(self.browser, width, height)
        self.browser.get("about:blank")  # or a new view alone would not load the file again
        self.browser.get(f"{self.path.as_uri()}#{view}")

    def click(self, selector, index=0):
        self.browser.find_elements("css selector", selector)[index].click()

    def press(self, keys):
        self.browser.switch_to.active_element.send_keys(keys)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return [t.replace("−", "-") for t in self.browser.execute_script(script, selector)]

    def numbers(self, selector=".cell .value"):
        return [None if text in ("", "?") else float(text) for text in self.texts(selector)]

    def is_on_screen(self, selector):
        """Whether each match is in sight from top to bottom, and no pane has scrolled it away."""
        script = """return [...document.querySelectorAll(arguments[0])].map(e => {
            const box = e.getBoundingClientRect(), middle = (box.left + box.right) / 2;
            return [box.top + 2, box.bottom - 2].every(y =>
                e.contains(document.elementFromPoint(middle, y))) })"""
        seen = self.browser.execute_script(script, selector)
        return len(seen) > selector.count(",") and all(seen)

    @property
    def status(self):
        return self.texts("#status")[0]

    @property
    def size(self):
        script = "const e = document.documentElement; return [e.scrollWidth, e.scrollHeight]"
        return self.browser.execute_script(script)
