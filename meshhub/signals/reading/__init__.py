"""Signals from outside: each is read exactly as meant, or refused with its place and the cause."""
