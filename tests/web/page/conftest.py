"""The page in headless Chromium. The tests share one browser, and one `serve --demo`."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading

import pytest
from browsing import Page

BROWSER_FLAGS = ["--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    pytest.importorskip("uvicorn")
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture(scope="package")
def printed_link(browser, case):
    command = [sys.executable, "-m", "reid_sdk", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", server.stderr.readline())[0]
        server.terminate()


@pytest.fixture
def new_page(browser):
    """Opens a link in a browser with no cookies. A script error, or a request to another site, fails the test."""
    pages = []

    def opened(link=None, **settings):
        pages.append(Page(browser.new_context(**settings).new_page()))
        return pages[-1].visit(link) if link else pages[-1]

    yield opened
    for page in pages:
        page.context.close()
    assert [problem for page in pages for problem in page.problems] == []


@pytest.fixture
def page(new_page, printed_link, case):
    yield new_page(printed_link)
    for decision in case.decisions():
        case.decide(decision.first, decision.second, None)


class Server:
    """Serves an application from this process, and can be stopped and started on one port."""

    def __init__(self, app):
        self.app, self.port = app, 0
        self.start()
        self.link = f"http://127.0.0.1:{self.port}/"

    def start(self):
        import uvicorn

        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        config = uvicorn.Config(self.app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


@pytest.fixture
def serve(browser):
    """Serves a gallery, or any other application."""
    from reid_sdk import Gallery
    from reid_sdk.web.app import create_app

    servers = []

    def started(served):
        servers.append(Server(create_app(served) if isinstance(served, Gallery) else served))
        return servers[-1]

    yield started
    for server in servers:
        server.stop()
