"""What changed between two models. `compare.py` is the way in."""
