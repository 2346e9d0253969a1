"""The one place where cutoffs meet time: each flight, at each cutoff, beside what was known by then."""
