"""A training run: its processes, its steps and its folder."""
