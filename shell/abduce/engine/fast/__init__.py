"""The same results, sooner: an index over tables of rules, columns of cases, and traced functions."""
