"""A Kubernetes control plane with no container runtime."""
