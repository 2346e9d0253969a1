"""The default forecaster: a network gives the whole distribution of the delay, and trees refine its chance of late."""
