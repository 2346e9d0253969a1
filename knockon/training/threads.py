"""Sharing the machine's cores with other runs."""

import os


def limit_openmp_spinning() -> None:
    """OpenMP's idle threads spin, which all but stalls XGBoost beside another run. Call this before importing it."""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
