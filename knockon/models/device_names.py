"""The values of the `device` settings. They are apart from devices.py so that reading the settings needs no torch."""

from typing import Literal

DeviceName = Literal["auto", "cpu", "cuda", "mps"]
