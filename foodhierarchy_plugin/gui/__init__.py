"""What needs a window. Imported only from initGui."""
