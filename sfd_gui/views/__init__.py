"""The plots on the shared time axis."""
