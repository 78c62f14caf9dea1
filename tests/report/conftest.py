import pytest


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, breaks its own policy or loads anything."""
    pages, problems = [], []

    def visit(path, fragment="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda r: r.url.split("#")[0] != path.as_uri() and problems.append(r.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not problems
