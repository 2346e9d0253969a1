import re
import shlex

import pytest

from knockon.schema.dictionary import data_dictionary
from knockon.storage.home import Home
from knockon.storage.settings import Settings
from tests.support import (
    CHECKOUT,
    knockon,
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


def blocks(page, language):
    fenced = re.findall(r"```(\w*)\n(.*?)```", (CHECKOUT / "docs" / page).read_text("utf-8"), re.DOTALL)
    return [text for name, text in fenced if name == language]


def commands(page):
    return [shlex.split(line, comments=True)[1:] for text in blocks(page, "") for line in text.splitlines()]


@pytest.mark.parametrize(("page", "count"), [("analyse/questions.md", 10), ("analyse/on-time.md", 4)])
def test_each_query_in_the_docs_has_an_answer(trained_home, page, count):
    assert [bool(published(trained_home, query)) for query in blocks(page, "sql")] == [True] * count


def test_the_python_page_runs(trained_home, tmp_path, monkeypatch):
    (tmp_path / "knockon-data").symlink_to(trained_home.root)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("analyse/python.md", "python")), names := {})
    assert set(names["figures"]["model"].to_pylist()) == {"predictions", "default"}


@pytest.mark.slow
def test_the_planners_page_runs(trained_home, tmp_path):
    for name, text in zip(("today.csv", "limits.csv"), blocks("forecast/decisions.md", "csv"), strict=True):
        (tmp_path / name).write_text(text)
    answers = ["AA301 DEN-ATL", "cancels 1 flight", "AA211:DEN=AA301:DEN", "14 passengers"]
    for command, answer in zip(commands("forecast/decisions.md"), answers, strict=True):
        result = knockon(*command, cwd=tmp_path, KNOCKON_HOME=str(trained_home.root))
        assert answer in result.stdout, result.stderr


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
