"""The whole mesh of AGBoss agent applications, from the files that their CI saves."""
