"""Running a user's own SQL on the warehouse, so that it cannot write any file."""

import re

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from knockon.errors import UserError

# The warehouse refuses these by itself, and on a temporary table they are harmless.
CHANGES = {"CREATE", "CREATE_FUNC", "INSERT", "UPDATE", "DELETE", "MERGE_INTO", "DROP", "ALTER"}
ALLOWED = {"SELECT", "SET", "VARIABLE_SET", "CALL", "TRANSACTION", *CHANGES}
ALLOWED_SETTINGS = ["TimeZone", "threads", "memory_limit", "search_path", "schema"]  # others can name a file to write
WRITING_CALL = re.compile(r"\b(enable_logging|enable_profiling)\s*\(|\bpersistent\s+secret\b", re.IGNORECASE)
EXPLAIN = re.compile(r"\s*explain\s+(?:analy[sz]e\s+)?(?:\([^)]*\)\s*)?", re.IGNORECASE)


def run(db: DuckDBPyConnection, text: str) -> DuckDBPyRelation | None:
    _require_no_files(db, text)
    db.execute(f"set allowed_configs = {ALLOWED_SETTINGS}; set lock_configuration = true")
    return db.sql(text)


def _require_no_files(db: DuckDBPyConnection, text: str) -> None:
    for statement in db.extract_statements(text):
        kind, code = statement.type.name, statement.query
        explained = EXPLAIN.match(code) if kind == "EXPLAIN" else None
        if explained:
            _require_no_files(db, code[explained.end() :])  # `explain analyze` runs its statement
        elif kind not in ALLOWED or WRITING_CALL.search(code):
            raise UserError("`knockon sql` only reads. To write a query's rows to a file, add --out FILE")
