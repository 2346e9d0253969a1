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
    assert (CHECKOUT / "docs/data-dictionary.md").read_text(encoding="utf-8") == data_dictionary(), "run `make docs`"


def test_the_settings_page_shows_the_true_defaults(tmp_path):
    (tmp_path / "knockon.toml").write_text(
        (CHECKOUT / "docs/settings.md").read_text().split("```")[1].removeprefix("toml")
    )
    assert Home.at(tmp_path).settings == Settings()


QUESTIONS = re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs/questions.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("question", range(10))
def test_each_question_in_the_docs_has_an_answer(trained_home, question):
    assert published(trained_home, QUESTIONS[question])
