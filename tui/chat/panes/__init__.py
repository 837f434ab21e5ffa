"""The panes that show why an agent answered as it did. The chats and the workbench share them."""
