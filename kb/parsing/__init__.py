"""From the bytes of a table to typed cells, however people saved and spelled them."""
