{{/* Short enough to take the suffix -admin. */}}
{{- define "trickbook.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 57 | trimSuffix "-" -}}
{{- end -}}

{{- define "trickbook.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "trickbook.metadata" -}}
name: {{ include "trickbook.name" . }}
labels:
  {{- include "trickbook.selector" . | nindent 2 }}
{{- end -}}

{{/* The hosts of the routes, with commas between. */}}
{{- define "trickbook.routeHosts" -}}
{{- $hosts := list -}}
{{- range list .Values.ingress .Values.httpRoute -}}
{{- if .enabled }}{{ $hosts = append $hosts .host }}{{ end -}}
{{- end -}}
{{- $hosts | uniq | join "," -}}
{{- end -}}

{{- define "trickbook.publicUrl" -}}
{{- $host := include "trickbook.routeHosts" . | splitList "," | first -}}
{{- .Values.publicUrl | default (empty $host | ternary "" (printf "https://%s/mcp" $host)) -}}
{{- end -}}

{{/* What a route exposes besides /mcp. The probes stay inside the cluster. */}}
{{- define "trickbook.metadataPath" -}}
/.well-known/oauth-protected-resource
{{- end -}}
