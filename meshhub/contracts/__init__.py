"""What applications promise each other, how much of it is used, and where calls have drifted from it."""
