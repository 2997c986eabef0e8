"""Chat models and embedders. Nothing here imports Django."""
