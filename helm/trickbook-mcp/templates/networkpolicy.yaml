{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "trickbook.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "trickbook.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if include "trickbook.hasBots" . }}
    - ports:
        - port: mcp
      from:
        - podSelector:
            matchLabels:
              {{- include "trickbook.companionSelector" $ | nindent 14 }}
    {{- end }}
    {{- range $port, $peers := dict "mcp" .Values.networkPolicy.mcpFrom "admin" .Values.networkPolicy.adminFrom }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- if $peers }}
    - ports:
        - port: {{ $port }}
      from:
        {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- end }}
{{- end }}
