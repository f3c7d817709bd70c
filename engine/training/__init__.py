"""Training a run folder. `engine.training.trainer.train` is the way in."""
