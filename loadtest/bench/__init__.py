"""Load tests and measurements. docs/performance.md has the method."""
