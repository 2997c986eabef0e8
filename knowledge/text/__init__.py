"""What can be read from a record's text without a model, in Russian, Portuguese and English."""
