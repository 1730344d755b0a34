"""Sets of strings: ECMAScript patterns and formats, as automata that can be intersected and searched."""
