"""Checks and measurements of the companion that are too long, or too heavy, for CI."""
