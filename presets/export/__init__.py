"""What leaves the program: commands, model files, tables of results and scikit-learn scripts."""
