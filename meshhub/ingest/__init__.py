"""Where flat tables wait to be queried: in memory, in a private folder, or in the cache."""
