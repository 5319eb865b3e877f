"""Small models that each ask the GPU delegates one question, and the recorded answers."""
