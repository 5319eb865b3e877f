"""Profiling, watching and comparing tensors, built on watched runs of the interpreter."""
