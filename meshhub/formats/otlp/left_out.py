"""What a file of traces may hold that is not read. Each is counted for the file, and gets a warning."""

# By a name for the count: the thing that is counted, and what is said of it. In the order of `block/counts.sql`.
LEFT_OUT = {
    "no start": ("span", "with no start time"),
    "no id": ("span", "with no trace id or span id"),
    "other signals": ("line", "of logs or metrics"),
    "no spans": ("line", "with no spans"),
    "bad usage": ("usage attribute", "with a value that is no count or amount"),
}
