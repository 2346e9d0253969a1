"""Thin Dagster assets by stage, and the plain Python that they call."""
