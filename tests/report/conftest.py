import shutil

import pytest
from playwright.sync_api import sync_playwright

from ..util import skip_missing_tool

MARKUP = "<script>document.title = 'run'</script><img src=x>{{ 7 * 7 }}[bold]\"'"


# Not session-scoped: Playwright's event loop must stop before other modules' asyncio tests run.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        skip_missing_tool("There is no `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
