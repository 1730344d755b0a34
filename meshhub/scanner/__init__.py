"""Declares the shape of a JSON value, and parses text of that shape into checked values or Arrow columns."""
