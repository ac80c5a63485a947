"""Cell scores and the search over fragment labels and words."""
