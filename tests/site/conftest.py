import csv
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from markerbook.locations import build_folder

HTML = build_folder() / "html"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ["google-chrome", "chromium", "chromium-browser"])), None
    )
    assert path, "These tests need Chromium or Chrome on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    assert (HTML / "index.html").is_file(), "Build the book first."
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=HTML)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def tab(browser, site):
    """A tab that fails the test on a script error, or on any request to another host."""
    page, problems = browser.new_page(base_url=site), []

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)
    page.on("pageerror", lambda error: problems.append(str(error)))
    yield page
    page.close()
    assert problems == []


@pytest.fixture
def phone(tab):
    tab.set_viewport_size({"width": 375, "height": 700})
    return tab


@pytest.fixture(scope="module")
def rows():
    with (build_folder() / "ledger.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
