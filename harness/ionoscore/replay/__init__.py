"""Replay a benchmark, one window at a time, to an entry in a container or a local process."""
