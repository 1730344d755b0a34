"""The three kinds of file that AGBoss writes: snapshots, eval runs and record files."""
