"""The home folder, its monthly Parquet files and the warehouse."""
