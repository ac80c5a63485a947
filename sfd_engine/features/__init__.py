"""The time-frequency grid and what is measured on it."""
