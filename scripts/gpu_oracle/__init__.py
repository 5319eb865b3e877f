"""Asks the real GPU delegates what they do with a model, on a machine without a GPU (Linux x86-64)."""
