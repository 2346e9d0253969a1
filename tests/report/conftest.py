import pytest

from tests.browser import browsing


@pytest.fixture(scope="module")
def visit():
    with browsing() as open_page:
        yield open_page
