{{- if .Values.ingress.enabled -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "trickbook.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - hosts: [{{ quote $.Values.ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          {{- /* ingress-nginx 1.12 refuses a dot in a path of any other type. Some controllers
                 take this type for an exact match, so both of the metadata's paths are listed. */}}
          {{- $metadata := include "trickbook.metadataPath" . }}
          {{- range list "/mcp" $metadata (print $metadata "/mcp") }}
          - path: {{ . }}
            pathType: {{ contains "." . | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service:
                name: {{ include "trickbook.name" $ }}
                port:
                  name: mcp
          {{- end }}
          {{- if .Values.companion.bots.whatsapp.enabled }}
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: {{ include "trickbook.botName" (list . "whatsapp") }}
                port:
                  name: webhook
          {{- end }}
{{- end }}
