"""The one training loop, the model that it yields, and the diagnosis of a run."""
