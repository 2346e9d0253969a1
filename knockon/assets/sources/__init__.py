"""Finding, downloading and reading the files of BTS and NOAA."""
