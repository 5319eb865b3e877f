"""The parts of the human-readable reports, as document blocks."""
