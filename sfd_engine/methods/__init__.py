"""The five methods, as choices of stages."""
