"""What every model is made of: its folder, its ONNX sessions and its word vectors."""
