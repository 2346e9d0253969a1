"""Between the stored tables and the models: splits, datasets, versions, promotion, scoring and metrics."""
