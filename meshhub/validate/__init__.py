"""`meshhub validate`: every fault in the inputs."""
