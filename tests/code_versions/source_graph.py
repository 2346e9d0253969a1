"""Follow a function to all the Python and SQL that it uses, and list that logic without its comments or layout."""

import ast
from functools import cache
from importlib import import_module

from knockon.schema import Column, Table
from knockon.schema.expectations import Expectation
from tests.sql.analysis import Queries

# These move files about or report on a run, and decide nothing that is stored.
PLUMBING = {
    "knockon.errors",
    "knockon.progress",
    "knockon.storage.files",
    "knockon.storage.home",
    "knockon.storage.parquet",
    "knockon.storage.partitions",
    "knockon.storage.settings",
}
# Each entry of these lists has a code version of its own.
REGISTRIES = {"knockon.sources.formats", "knockon.training.registry"}


class SourceGraph:
    def __init__(self, package):
        self.package, self.queries = package, Queries(package)
        self.module = cache(self._read_module)

    def logic(self, roots):
        """By name, the logic of these functions, classes and queries, and of all that they use."""
        found, waiting = {}, [each if isinstance(each, str) else f"{each.__module__}:{each.__name__}" for each in roots]
        while waiting:
            if (name := waiting.pop()) in found:
                continue
            if name in self.queries.text:
                found[name] = self.queries.with_macros(name)
            else:
                found[name], uses = self._definition(*name.split(":"))
                waiting += uses
        return {name: logic for name, logic in found.items() if logic is not None}

    def _definition(self, module, name):
        if module in PLUMBING | REGISTRIES:
            return None, []
        definitions, imports = self.module(module)
        if name not in definitions:
            return None, [imports[name]] if ":" in imports.get(name, "") else []
        node = definitions[name]
        if module.startswith("knockon.schema") and not isinstance(node, ast.FunctionDef):
            return _without_declarations(getattr(import_module(module), name)), []
        return _canonical(node), list(self._uses(module, node))

    def _uses(self, module, definition):
        definitions, imports = self.module(module)
        for node in ast.walk(definition):
            if isinstance(node, ast.Name) and (node.id in definitions or node.id in imports):
                yield f"{module}:{node.id}"
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                if ":" not in imports.get(node.value.id, ":"):
                    yield f"{imports[node.value.id]}:{node.attr}"
            elif isinstance(node, ast.Constant) and node.value in self.queries.text:
                yield node.value

    def _path(self, module):
        path = self.package.joinpath(*module.split(".")[1:])
        return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")

    def _read_module(self, module):
        """Its top-level definitions by name, and what each name that it imports from knockon stands for."""
        tree, definitions, imports = ast.parse(self._path(module).read_text(encoding="utf-8")), {}, {}
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions[node.name] = node
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                names = [
                    each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
                ]
                definitions |= dict.fromkeys((each.id for each in names), node)
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("knockon"):
                for alias in node.names:
                    is_module = self._path(f"{node.module}.{alias.name}").exists()
                    imports[alias.asname or alias.name] = f"{node.module}{'.' if is_module else ':'}{alias.name}"
        return definitions, imports


def _canonical(node):
    """The syntax tree as lists, without docstrings and annotations. Unlike `ast.dump`, it is the same in any Python."""
    if isinstance(node, list):
        is_docstring = lambda each: isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)  # noqa: E731
        return [_canonical(each) for each in node if not is_docstring(each)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = [(name, value) for name, value in ast.iter_fields(node) if name not in ("annotation", "returns")]
    return [type(node).__name__, *(_canonical(value) for _, value in fields if value is not None and value != [])]


def _without_declarations(value):
    """A table's own declaration is part of its fingerprint. Those of the tables that it reads are not."""
    if isinstance(value, Table | Column | Expectation | type):
        return None
    if isinstance(value, dict):
        value = {name: _without_declarations(each) for name, each in value.items()}
        return [[name, each] for name, each in value.items() if each] or None
    if isinstance(value, tuple | list):
        return [each for each in map(_without_declarations, value) if each] or None
    return repr(value)
