"""Entries: how one is prepared, checked, scored and merged."""
