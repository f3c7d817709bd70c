"""Looking at a latent space: flat layouts of it, and walks through it."""
