"""The benchmark file: how it is written, found, read and cut into windows."""
