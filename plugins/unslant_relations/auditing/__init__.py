"""The audit and the scoring of relation models."""
