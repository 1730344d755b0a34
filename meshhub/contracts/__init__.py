"""Contracts between applications: whether they hold, how much they are used, and where calls depart from them."""
