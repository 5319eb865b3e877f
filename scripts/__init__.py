"""Generators, oracles and benchmarks. Run each as `python -m scripts.NAME` from the repository root."""
