"""`meshhub check`, the gate for CI. It never passes without trying a check, and lists what it could not check.

`request` reads the options, each `*_checks` module yields findings, `run` decides the outcome, and `formats` prints it.
"""
