"""How fast and how small our default model is on each target, beside default LightGBM deployed the same way."""
