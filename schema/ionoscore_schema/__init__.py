"""Pydantic models of every file that users write or read, one module a file kind."""
