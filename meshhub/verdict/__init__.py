"""`meshhub verdict`: the health of the mesh as one number that can be replayed."""
