"""What one or two passes over a table tell about its target and its columns."""
