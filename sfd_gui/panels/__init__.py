"""The docks and bars around the plots."""
