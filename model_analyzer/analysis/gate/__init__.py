"""Decides whether one model passes `check`."""
