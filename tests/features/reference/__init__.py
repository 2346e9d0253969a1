"""A slow and plain second implementation of every model input, for one flight at one cutoff.

It shares no code or constant with knockon. Times are whole minutes since 1970 in UTC, and None stands for null.
"""
