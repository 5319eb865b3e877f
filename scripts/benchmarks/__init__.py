"""Benchmarks that check the speed and memory targets."""
