"""Downloading, reading and cleaning the files of BTS and NOAA."""
