{{- if .Values.companion.bots.whatsapp.enabled -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "trickbook.botName" (list . "whatsapp") }}
  labels:
    {{- include "trickbook.companionSelector" . | nindent 4 }}
    app.kubernetes.io/component: whatsapp
spec:
  selector:
    {{- include "trickbook.companionSelector" . | nindent 4 }}
    app.kubernetes.io/component: whatsapp
  ports:
    - name: webhook
      port: 9103
      targetPort: webhook
{{- end }}
