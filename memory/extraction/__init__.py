"""Extracting facts: the model proposes, and the code believes only what the person's own words bear out."""
