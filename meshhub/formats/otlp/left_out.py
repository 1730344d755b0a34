"""What a file of traces may hold that is not read. Each is counted for the file, and gets a warning."""

NO_START, NO_ID, OTHER_SIGNALS, NO_SPANS = "no start", "no id", "other signals", "no spans"

# The thing that is counted, and what is said of it.
LEFT_OUT = {
    NO_START: ("span", "with no start time"),
    NO_ID: ("span", "with no trace id or span id"),
    OTHER_SIGNALS: ("line", "of logs or metrics"),
    NO_SPANS: ("line", "with no spans"),
}
