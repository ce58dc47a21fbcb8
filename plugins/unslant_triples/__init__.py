"""Extractors from text to (subject, relation, object) triples."""
