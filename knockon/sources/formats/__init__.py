"""One module for each file format. A file is read in the format that knows the most of its headers."""

from knockon.sources.formats.bts import BTS
from knockon.sources.formats.lcd import LCD

FORMATS = (BTS, LCD)
