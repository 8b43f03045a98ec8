"""From raw files, or from nothing, to a benchmark file."""
