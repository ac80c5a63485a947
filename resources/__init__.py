"""Bundled models and examples."""
