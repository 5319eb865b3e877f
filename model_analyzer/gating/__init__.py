"""Runs `check` over files: finds the models, the settings and the baselines."""
