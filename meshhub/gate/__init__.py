"""`meshhub check`, the gate for CI. It passes only on what it really checked, and lists what it could not check.

`request` reads the options, each `*_checks` module yields findings, `run` decides the outcome, and `formats` prints it.
"""
