"""Runs ModernBERT embedders, which both Granite r2 models are, on ONNX Runtime and without torch."""
