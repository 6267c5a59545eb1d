"""The ways to find a belief. Each binds one calculus to the model."""
