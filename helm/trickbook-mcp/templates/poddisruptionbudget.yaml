apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "trickbook.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "trickbook.selector" . | nindent 6 }}
