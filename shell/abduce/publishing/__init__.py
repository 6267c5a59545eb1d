"""Sites that need no server: the same Python draws the same pages, in the visitor's browser."""
