"""Download what a benchmark or a reference is made from, into a cache in the data folder."""
