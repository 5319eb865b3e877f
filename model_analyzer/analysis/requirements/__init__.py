"""Says which runtimes can load a model."""
