"""Putting other names in the place of those that a text has."""
