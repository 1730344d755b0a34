"""The typed values that a hub is made of."""
