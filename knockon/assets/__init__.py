"""Dagster assets, their checks and their resources. The work itself is done by the packages that they call."""

import warnings

import dagster as dg

# Backfill policies and open-ended partition mappings are in beta, and every process would say so a dozen times.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
