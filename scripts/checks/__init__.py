"""Checks of the deployment. `scripts/check` lists and runs them."""
