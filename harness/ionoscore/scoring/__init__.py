"""From a prediction file and a benchmark to per-frame statistics, and from those to slices and intervals."""
