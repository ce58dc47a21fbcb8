"""The formats of relation pairs and their predictions."""
