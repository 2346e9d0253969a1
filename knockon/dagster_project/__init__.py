"""Entry points: Dagster definitions, jobs, automation and the command line."""
