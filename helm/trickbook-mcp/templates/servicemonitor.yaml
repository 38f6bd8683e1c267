{{- if .Values.serviceMonitor.enabled -}}
# Apart from the main Service, which may be a load balancer.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "trickbook.name" . }}-admin
  labels:
    {{- include "trickbook.selector" . | nindent 4 }}
    app.kubernetes.io/component: admin
spec:
  clusterIP: None
  selector:
    {{- include "trickbook.selector" . | nindent 4 }}
  ports:
    - name: admin
      port: 9102
      targetPort: admin
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "trickbook.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # The alerts expect job="trickbook-mcp".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "trickbook.selector" . | nindent 6 }}
      app.kubernetes.io/component: admin
  endpoints:
    - port: admin
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
