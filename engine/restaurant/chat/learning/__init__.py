"""Training a chat network, and teaching it corrections."""
