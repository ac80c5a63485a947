"""Word, speaker and network models, and their files."""
