"""Games that are kept as a dataset, and read back decision by decision."""
