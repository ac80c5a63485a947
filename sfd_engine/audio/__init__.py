"""Reading, mixing and resynthesis."""
