"""From text to a checked, immutable model."""
