"""One module or package for each target, whose `run(trial)` puts its files to work on a real engine."""
