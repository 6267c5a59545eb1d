"""The command line, the prompt and everything else that reaches a screen."""
