"""A model's variables, conditions and rules in words, in the language of the person consulted."""
