"""Sharing the machine's cores with other runs."""

import os


def limit_openmp_spinning() -> None:
    """OpenMP's idle threads spin, which stalls torch and XGBoost on a busy machine. Call it before they load."""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
