{{- if .Values.httpRoute.enabled -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "trickbook.metadata" . | nindent 2 }}
  {{- with .Values.httpRoute.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ quote .Values.httpRoute.host }}]
  rules:
    - matches:
        - path: {type: PathPrefix, value: /mcp}
        - path: {type: PathPrefix, value: {{ include "trickbook.metadataPath" . }}}
      backendRefs:
        - name: {{ include "trickbook.name" . }}
          port: {{ .Values.service.port }}
    {{- if .Values.companion.bots.whatsapp.enabled }}
    - matches:
        - path: {type: Exact, value: /webhook}
      backendRefs:
        - name: {{ include "trickbook.botName" (list . "whatsapp") }}
          port: 9103
    {{- end }}
{{- end }}
