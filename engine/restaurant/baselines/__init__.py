"""The models that DQMemNN is compared with: the paper's rivals, and the user's own."""
