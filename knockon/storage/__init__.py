"""The home folder: its settings, its monthly Parquet files, the checks that they must pass, and the warehouse."""
