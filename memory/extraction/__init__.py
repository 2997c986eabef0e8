"""Extracting facts: the model judges what was meant, and code checks where the words came from."""
