"""The local, read-only server behind `meshhub ui`."""
