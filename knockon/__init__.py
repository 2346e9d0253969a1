"""Flight delay data and forecasts that use only what was known at the time."""
