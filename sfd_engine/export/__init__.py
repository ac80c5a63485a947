"""Files that users take out."""
