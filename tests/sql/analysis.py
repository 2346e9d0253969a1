"""What a query reads, worked out from its text."""

import json
import re

import duckdb

from knockon.storage.database import MACROS, generated_macros
from knockon.storage.files import PACKAGE


def tokens(sql):
    """The query without its comments and its layout."""
    return [token for token in re.findall(r"'(?:[^']|'')*'|--.*|\w+|\S", sql) if not token.startswith("--")]


class Queries:
    def __init__(self, package=PACKAGE):
        folder = package / "sql"
        files = {path.relative_to(folder).with_suffix("").as_posix(): path for path in sorted(folder.rglob("*.sql"))}
        texts = {name: path.read_text(encoding="utf-8") for name, path in files.items()}
        self.text = {name: text for name, text in texts.items() if name not in MACROS}
        definitions = " ".join(tokens("\n".join([*generated_macros(), *(texts[name] for name in MACROS)])))
        # The third word of each statement is the name of the macro or type that it creates.
        self.macros = {words[2]: words for words in map(tokens, re.split(r"(?=\bcreate )", definitions)) if words}

    def macros_used(self, words):
        """Directly, or through other macros."""
        used, waiting = set(), set(words) & self.macros.keys()
        while waiting:
            used.add(name := waiting.pop())
            waiting |= (set(self.macros[name]) & self.macros.keys()) - used
        return sorted(used)

    def with_macros(self, name):
        words = tokens(self.text[name])
        return words + [word for macro in self.macros_used(words) for word in self.macros[macro]]

    def variables(self, name):
        return set(re.findall(r"getvariable \( '(\w+)'", " ".join(self.with_macros(name))))

    def tables(self, name):
        [(tree,)] = duckdb.execute("select json_serialize_sql(?::varchar)", [self.text[name]]).fetchall()
        nodes = list(_nodes(json.loads(tree)))
        own = {entry["key"] for node in nodes for entry in node.get("cte_map", {}).get("map", [])}
        return {node["table_name"] for node in nodes if node.get("type") == "BASE_TABLE"} - own


def _nodes(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(child)
