"""The shipped models. Each is NAME.py with NAME.yaml beside it."""
