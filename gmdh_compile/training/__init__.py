"""From a table to a network: the survey of its columns, encodings, and the three trainers."""
