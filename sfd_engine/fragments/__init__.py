"""Bottom-up grouping of cells into fragments."""
