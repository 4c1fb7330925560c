"""The form, generated from the declarations of the data, the model and its training."""
