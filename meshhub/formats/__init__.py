"""One folder for each kind of input. Each turns bytes into flat tables or typed values, and keeps no state."""
