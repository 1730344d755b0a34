"""`meshhub sql`: runs a user's SQL, and writes its results in the format asked for."""
