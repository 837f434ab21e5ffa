"""The models that the DQMemNN paper compares with."""
