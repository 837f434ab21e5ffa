"""What the networks are built from: batches of tensors, sentence embeddings and the output softmax."""
