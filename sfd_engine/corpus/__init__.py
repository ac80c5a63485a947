"""Corpora, transcripts and mixture lists."""
