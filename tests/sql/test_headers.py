"""Each query says at its top what it gives, and which tables and variables it reads."""

import ast
import re

import pytest

from knockon.storage.files import PACKAGE
from tests.sql.analysis import Queries

QUERIES = Queries()


def header(name):
    return re.match(r"(?:--.*\n)*", QUERIES.text[name])[0]


def listed(name, label):
    match = re.search(rf"^-- {label}: (.*)$", header(name), re.MULTILINE)
    return set(match[1].split(", ")) if match else set()


def strings_in(path):
    """Every string in a module but its docstrings. An f-string is joined up, with a mark for each of its fields."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value


@pytest.mark.parametrize("name", QUERIES.text)
def test_the_header_is_true(name):
    assert not header(name).startswith("-- Reads"), "say first what the query gives"
    assert listed(name, "Reads") == QUERIES.tables(name)
    assert listed(name, "Variables") == QUERIES.variables(name)


def test_every_query_and_macro_is_used():
    assert QUERIES.text.keys() <= {text for path in PACKAGE.rglob("*.py") for text in strings_in(path)}
    used = {word for name in QUERIES.text for word in QUERIES.with_macros(name)}
    generated = {name for name, words in QUERIES.macros.items() if len(words) <= 10}  # the constants of rules.py
    assert QUERIES.macros.keys() - used - generated == set()


def test_only_storage_builds_queries_in_python():
    inline = [
        f"{path.name}: {text}"
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "storage"
        for text in strings_in(path)
        if re.search(r"\bselect\b.*\bfrom\b", text, re.DOTALL)
    ]
    assert inline == []
