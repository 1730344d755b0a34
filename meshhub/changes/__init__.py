"""Finds when figures moved: sums by slot from SQL, cuts in those sums, then the exact figures and what coincides."""
