"""What memory knows of Russian, Portuguese and English. Nothing here imports Django's models."""
