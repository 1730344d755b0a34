"""Results as text for a terminal, or as Markdown."""
