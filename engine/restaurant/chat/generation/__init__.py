"""The generated dialogs that a chat network learns from."""
