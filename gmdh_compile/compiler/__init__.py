"""From a network to a program, and from a program to NumPy results or to a target's files."""
