{{- if and .Values.serviceMonitor.enabled (include "trickbook.hasBots" .) -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "trickbook.botName" (list . "bots") }}
  labels:
    {{- include "trickbook.companionSelector" . | nindent 4 }}
    app.kubernetes.io/component: admin
spec:
  clusterIP: None
  selector:
    {{- include "trickbook.companionSelector" . | nindent 4 }}
  ports:
    - name: admin
      port: 9104
      targetPort: admin
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "trickbook.botName" (list . "bots") }}
  labels:
    {{- include "trickbook.companionSelector" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "trickbook.companionSelector" . | nindent 6 }}
      app.kubernetes.io/component: admin
  endpoints:
    - port: admin
      interval: {{ .Values.serviceMonitor.interval }}
      # The service's alerts and dashboard would take the threads' store for the riders'.
      metricRelabelings:
        - sourceLabels: [__name__]
          regex: trickbook_channel_.*
          action: keep
{{- end }}
