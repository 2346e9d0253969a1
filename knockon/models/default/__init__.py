"""The default forecaster: a network gives the whole distribution of the delay, and trees sharpen its chance of late."""
