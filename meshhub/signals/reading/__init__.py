"""Reads signals from files and requests. Each is read exactly as meant, or refused with its place and the cause."""
