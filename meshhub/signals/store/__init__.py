"""Where the log is kept: in memory, or under a root folder with a sealed second copy."""
