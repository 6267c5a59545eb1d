"""From text to a checked, immutable model, and from the model back to words."""
