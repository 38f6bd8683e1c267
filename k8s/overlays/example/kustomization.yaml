# Copy this folder, and put in your own image and host (here and in ingress.yaml).
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: trickbook
resources:
  - ../../base
  - ingress.yaml
images:
  - name: trickbook-mcp
    newName: registry.example.com/trickbook-mcp
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: trickbook-mcp
      spec:
        template:
          spec:
            containers:
              - name: trickbook-mcp
                env:
                  # This also allows its host.
                  - name: MCP_PUBLIC_URL
                    value: https://mcp.example.com/mcp
