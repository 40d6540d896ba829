"""Drives a page in headless Chromium, as a reader would. It opens local files only."""

import base64
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

WIDE, NARROW = 1280, 400

# What lies outside the window or its own box, and chart text that is small or outside its chart.
FAULTS = """
    const faults = [];
    const width = document.documentElement.clientWidth;
    const name = element => `${element.tagName} ${element.textContent.slice(0, 40)}`;
    if (document.documentElement.scrollWidth > width) faults.push('the page scrolls sideways');
    for (const element of all('body *:not(svg *, option)')) {
      const box = element.getBoundingClientRect();
      if (box.width === 0) continue;
      const spills = element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0 &&
          !element.matches('svg, select, input');
      if (box.left < 0 || box.right > width + 1 || spills) faults.push(`cut off: ${name(element)}`);
    }
    for (const svg of all('figure > svg')) {
      const frame = svg.getBoundingClientRect();
      if (Math.abs(frame.width - svg.viewBox.baseVal.width) > 1) faults.push('a chart is scaled');
      if (/NaN|Infinity|undefined/.test(svg.innerHTML)) faults.push(`no number: ${name(svg)}`);
      for (const text of svg.querySelectorAll('text')) {
        const box = text.getBoundingClientRect();
        if (box.width === 0) continue;
        if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 2 ||
            box.bottom > frame.bottom + 1 || box.height < 12) faults.push(`chart: ${name(text)}`);
      }
    }
    return faults;
"""


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for argument in ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                         "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-sync",
                         "--disable-background-networking", "--disable-component-update",
                         "--disable-dev-shm-usage", "--disable-smooth-scrolling",
                         f"--user-data-dir={folder / 'profile'}", *as_root]:
            options.add_argument(argument)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.command("Browser.setDownloadBehavior", behavior="allow",
                     downloadPath=str(self.downloads))

    def command(self, name, **parameters):
        """Of Chromium's DevTools protocol."""
        return self.driver.execute_cdp_cmd(name, parameters)

    def resize(self, width, height=900):
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height,
                     deviceScaleFactor=1, mobile=False)
        # A frame later, the page has been told.
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def open(self, page, width=WIDE, theme="light"):
        self.driver.get("about:blank")
        self.driver.get_log("browser")
        self.resize(width)
        self.command("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": theme}])
        self.driver.get(Path(page).resolve().as_uri())
        self.check()

    def check(self):
        """No script has failed, nothing was fetched, and nothing is cut off."""
        assert self.driver.get_log("browser") == []
        assert self.run("return performance.getEntriesByType('resource').length") == 0
        assert self.run(FAULTS) == []

    def run(self, body, *arguments):
        """JavaScript, in which all(SELECTOR) is a list of elements."""
        return self.driver.execute_script(
            "const all = selector => [...document.querySelectorAll(selector)];" + body, *arguments)

    def texts(self, selector):
        return self.run("return all(arguments[0]).map(each => each.textContent)", selector)

    def text(self, selector="body"):
        """As the reader sees it, with single spaces."""
        return " ".join(self.run("return all(arguments[0])[0].innerText", selector).split())

    def rows(self, title, index=0):
        """A table in the section of that title, as a dictionary for each row."""
        names, *rows = self.run("""
            const heading = all('h2').find(each => each.textContent === arguments[0]);
            const table = heading.parentElement.querySelectorAll('table')[arguments[1]];
            return [...table.rows].map(row => [...row.cells].map(cell => cell.textContent));
            """, title, index)
        return [dict(zip(names, row)) for row in rows]

    def find(self, selector, text=None):
        """The first such element, scrolled into view. `text` is its text or its label."""
        element = self.run("""
            const [selector, text] = arguments;
            const found = all(selector).find(
                each => text === null || each.textContent === text || each.ariaLabel === text);
            found?.scrollIntoView({block: 'center'});
            return found;""", selector, text)
        assert element is not None, (selector, text)
        return element

    def mouse(self):
        return ActionChains(self.driver, duration=0)

    def click(self, selector, text=None):
        self.mouse().click(self.find(selector, text)).perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def focus(self, selector, text=None):
        """Puts the keyboard on something that Tab reaches."""
        assert self.run("""const [element] = arguments;
                           element.focus();
                           return element.tabIndex === 0 && document.activeElement === element""",
                        self.find(selector, text))

    def activate(self, selector, text, key=None):
        """With that key or, without one, by a click."""
        if key:
            self.focus(selector, text)
            self.press(key)
        else:
            self.click(selector, text)

    def select(self, label):
        return Select(self.driver.find_element(
            By.XPATH, f"//label[text()='{label}']/select | //select[@aria-label='{label}']"))

    def downloaded(self, name):
        """The file's bytes, once it has arrived. It is then removed."""
        path = self.downloads / name
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: path.exists() and path.stat().st_size)
        contents = path.read_bytes()
        path.unlink()
        return contents

    def pdf(self):
        return base64.b64decode(self.command("Page.printToPDF", preferCSSPageSize=True)["data"])
