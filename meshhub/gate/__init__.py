"""`meshhub check`. It passes only on what it really checked, and lists all that it could not."""
