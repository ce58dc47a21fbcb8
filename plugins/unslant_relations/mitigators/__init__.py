"""Corrections of a relation model's scores, and how they are tuned on dev."""
