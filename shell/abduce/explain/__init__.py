"""Why, how and why not, worked out from the beliefs when they are asked for."""
