"""Analyze TFLite/LiteRT models without TensorFlow or a device."""
