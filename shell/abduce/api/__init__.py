"""The objects that programs use."""
