"""The tables that are derived from flights and weather, and the as-of look-ups that `features` is built with."""
