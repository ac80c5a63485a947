"""Training of the networks of the learned method. Only this package imports torch."""
