"""Separate and transcribe two people talking at once."""
