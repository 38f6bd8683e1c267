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
                  # Where the ingress controller's pods are.
                  - name: MCP_TRUSTED_PROXIES
                    value: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
