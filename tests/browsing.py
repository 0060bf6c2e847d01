"""What a user does with the browser page, for its tests."""

import csv
import io
import os
from urllib.parse import parse_qs, urlsplit

import pytest
from support import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def expect(target):
    return pytest.importorskip("playwright.sync_api").expect(target)


class Page:
    """Playwright's page, with the steps that many tests take."""

    def __init__(self, page):
        self._page, self.problems = page, []
        page.on("pageerror", self._note)
        page.on("dialog", self._note)
        page.on("console", lambda message: "Content Security Policy" in message.text and self._note(message.text))
        page.on("request", lambda request: self._is_local(request.url) or self._note(request.url))

    def __getattr__(self, name):
        return getattr(self._page, name)

    def _note(self, problem):
        self.problems.append(problem)

    @staticmethod
    def _is_local(url):
        return urlsplit(url).hostname in (None, "127.0.0.1", "localhost")

    def visit(self, link):
        self.goto(link)
        return self.ready()

    def ready(self):
        expect(self.locator("#outcome")).to_have_attribute("aria-busy", "false")
        return self

    def search(self, text):
        self.fill("#text", text)
        self.press("#text", "Enter")
        return self.ready()

    def button(self, name, within="body"):
        return self.locator(within).get_by_role("button", name=name, exact=True)

    @property
    def cards(self):
        return self.locator(".card:not([hidden])")

    def ids(self):
        return self.ready().cards.evaluate_all("cards => cards.map(card => card.dataset.id)")

    def open_result(self, place=0):
        self.cards.nth(place).locator(".open").click()
        expect(self.locator("#facts")).to_contain_text(self.cards.nth(place).get_attribute("data-id"))

    def address(self):
        return parse_qs(urlsplit(self.evaluate("location.href")).query)

    def add_photo(self, content, name="photo.png"):
        self.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": content})

    def saved_by(self, selector):
        with self.expect_download() as download:
            self.click(selector)
        return download.value.path().read_text("utf-8-sig")

    def rows_saved_by(self, selector):
        return list(csv.DictReader(io.StringIO(self.saved_by(selector))))

    def tab_to(self, selector, key="Tab"):
        for _ in range(60):
            if self.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            self.keyboard.press(key)
        raise AssertionError(f"{key} never reaches {selector}")

    def focus_is_in_view(self):
        return self.evaluate("""() => {
            const focused = document.activeElement, box = focused.getBoundingClientRect();
            const onTop = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return focused !== document.body && focused.contains(onTop);
        }""")

    def faults(self):
        """What axe-core finds, of any severity, and anything that is wider than the screen."""
        if not AXE.exists() and not os.environ.get("CI"):
            pytest.skip("needs axe-core: run npm ci")
        if not self.evaluate("'axe' in window"):
            self.evaluate(AXE.read_text())
        return self.evaluate("""async () => {
            const { violations } = await axe.run();
            const boxes = [document.documentElement, ...document.querySelectorAll("dialog[open], [open] .dialog-body")];
            const wide = boxes.filter(box => box.scrollWidth > box.clientWidth || box.clientWidth > innerWidth);
            return [
                ...violations.map(one => `${one.impact} ${one.id}: ${one.nodes.map(node => node.target).join(" ")}`),
                ...wide.map(box => `too wide: ${box.id || box.className}`),
            ];
        }""")
