"""The formats of coreference, whose records are documents."""
