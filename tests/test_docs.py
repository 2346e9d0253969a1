import re

import pytest

from knockon.schema.dictionary import data_dictionary
from knockon.storage.home import Home
from knockon.storage.settings import Settings
from tests.support import (
    CHECKOUT,
    published,
)


def test_the_data_dictionary_is_current():
    assert (CHECKOUT / "docs/reference/data-dictionary.md").read_text(encoding="utf-8") == data_dictionary(), (
        "run `make docs`"
    )


def test_the_settings_page_shows_the_true_defaults(tmp_path):
    (tmp_path / "knockon.toml").write_text(
        (CHECKOUT / "docs/reference/settings.md").read_text().split("```")[1].removeprefix("toml")
    )
    assert Home.at(tmp_path).settings == Settings()


QUESTIONS = re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs/analyse/questions.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("question", range(10))
def test_each_question_in_the_docs_has_an_answer(trained_home, question):
    assert published(trained_home, QUESTIONS[question])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves_and_the_readme_lists_every_page():
    pages, linked_from_readme = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md")], set()
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
            if page.name == "README.md":
                linked_from_readme.add(target)
    assert set(pages[1:]) <= linked_from_readme
