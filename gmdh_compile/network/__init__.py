"""The frozen model: expressions, formulas, columns, the graph and the model file."""
