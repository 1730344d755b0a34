"""What people read: the page, and the same findings in a terminal."""
