"""Models take and return Arrow or NumPy, and import neither Dagster nor DuckDB."""
