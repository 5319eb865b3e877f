"""Predicts the arenas of LiteRT and TFLite Micro, and estimates GPU memory."""
