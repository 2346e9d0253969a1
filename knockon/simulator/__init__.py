"""A small seeded airline network, written out as BTS and NOAA would publish it."""
