"""Forecasts for flights that have not flown. Nothing here stores anything, or needs Dagster."""
