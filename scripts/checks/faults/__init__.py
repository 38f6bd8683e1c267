"""The fault run: every acknowledged write must be in the database exactly once."""
