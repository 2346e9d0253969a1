"""Between the stored tables and the models: splits, training rows, versions and scoring."""
