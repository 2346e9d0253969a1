"""For each entry in the registry, the code that feeds its model from the stored tables."""
