"""Pure passes over a model. Each returns an immutable result in raw units."""
