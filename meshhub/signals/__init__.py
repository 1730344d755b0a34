"""The signal mesh: a log of numeric readings (signals), reduced tier by tier to a verdict that can be replayed.

`seq` is an event's number in the log, and the head is the newest one. A cascade is one reduction of the signals up to
some `seq`, its watermark. `docs/signals/README.md` has a worked example.
"""
