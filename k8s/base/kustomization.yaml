# Needs a Secret named trickbook-mcp that holds MONGODB_URI and JWT_SECRET.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - manifests.yaml
