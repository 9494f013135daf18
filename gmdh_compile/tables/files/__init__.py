"""The file formats, each as a source of chunks."""
