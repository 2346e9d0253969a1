"""Forecasts for flights that have not flown yet. Nothing here stores anything, or needs Dagster."""
