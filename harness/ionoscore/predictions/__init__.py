"""The prediction file: how it is written, checked and read."""
