{{/* Its name differs from the service's, so that the Service sends it no calls. */}}
{{- define "trickbook.companionSelector" -}}
app.kubernetes.io/name: trickbook-companion
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes a list of the root and a suffix. */}}
{{- define "trickbook.botName" -}}
{{ include "trickbook.name" (first .) | trunc 52 | trimSuffix "-" }}-{{ last . }}
{{- end -}}

{{/* Empty unless a bot is enabled. */}}
{{- define "trickbook.hasBots" -}}
{{- range .Values.companion.bots }}{{ if .enabled }}true{{ end }}{{ end -}}
{{- end -}}

{{- define "trickbook.companionGuards" -}}
{{- $companion := .Values.companion -}}
{{- if not (and $companion.existingSecret $companion.modelUrl $companion.model) -}}
{{- fail "A bot needs companion.existingSecret, companion.modelUrl and companion.model." -}}
{{- end -}}
{{- if has $companion.existingSecret (list .Values.mongodb.existingSecret .Values.auth.jwt.existingSecret) -}}
{{- fail "companion.existingSecret must be a Secret of its own, so that the companion never holds the service's credentials." -}}
{{- end -}}
{{- end -}}
