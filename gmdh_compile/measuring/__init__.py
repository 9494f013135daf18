"""How good a network is: metrics, a linear baseline to compare them with, and the columns that matter."""
