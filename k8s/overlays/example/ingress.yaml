# Generated from the Helm chart by scripts/render-k8s.
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: trickbook-mcp
  labels:
    app.kubernetes.io/name: trickbook-mcp
    app.kubernetes.io/instance: "trickbook-mcp"
spec:
  ingressClassName: "traefik"
  tls:
    - hosts: ["mcp.example.com"]
      secretName: "mcp-example-com-tls"
  rules:
    - host: "mcp.example.com"
      http:
        paths:
          - path: /mcp
            pathType: Prefix
            backend:
              service:
                name: trickbook-mcp
                port:
                  name: mcp
          - path: /.well-known/oauth-protected-resource
            pathType: ImplementationSpecific
            backend:
              service:
                name: trickbook-mcp
                port:
                  name: mcp
          - path: /.well-known/oauth-protected-resource/mcp
            pathType: ImplementationSpecific
            backend:
              service:
                name: trickbook-mcp
                port:
                  name: mcp

