"""Code that makes the pocket model and its training data."""
