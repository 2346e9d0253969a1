"""Dagster assets, their checks and their resources. The work itself is done by the packages that they call."""

import warnings

import dagster as dg

# Backfill policies and open-ended partition mappings are in beta, and checks by month in preview. Every process would
# say so a dozen times.
for category in (dg.BetaWarning, dg.PreviewWarning):
    warnings.filterwarnings("ignore", category=category)
