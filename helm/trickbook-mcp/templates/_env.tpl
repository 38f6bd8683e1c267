{{- define "trickbook.secretEnv" -}}
valueFrom:
  secretKeyRef:
    name: {{ .existingSecret | quote }}
    key: {{ .key | quote }}
{{- end -}}

{{- define "trickbook.env" -}}
{{- $auth := .Values.auth -}}
{{- $name := include "trickbook.name" . -}}
{{- $hosts := list $name -}}
{{- range list "" ".svc" ".svc.cluster.local" -}}
{{- $hosts = append $hosts (printf "%s.$(POD_NAMESPACE)%s" $name .) -}}
{{- end -}}
{{- $hosts = concat $hosts (include "trickbook.routeHosts" . | splitList ",") .Values.extraAllowedHosts -}}
{{- $settings := dict
  "MCP_ALLOWED_HOSTS" ($hosts | compact | join ",")
  "MCP_ALLOWED_ORIGINS" (join "," .Values.allowedOrigins)
  "MCP_AUTH" $auth.mode
  "MCP_DRAIN_SECONDS" (toString .Values.drainSeconds)
  "MCP_PUBLIC_URL" (include "trickbook.publicUrl" .)
  "MONGODB_DATABASE" .Values.mongodb.database -}}
- name: POD_NAMESPACE
  valueFrom:
    fieldRef:
      fieldPath: metadata.namespace
- name: MONGODB_URI
  {{- include "trickbook.secretEnv" .Values.mongodb | nindent 2 }}
{{- if eq $auth.mode "header" }}
{{- $_ := set $settings "MCP_USER_HEADER" $auth.header.name }}
{{- else }}
{{- $_ := merge $settings (dict
  "JWT_AUDIENCE" $auth.jwt.audience
  "JWT_ISSUER" $auth.jwt.issuer
  "JWT_JWKS_URL" $auth.jwt.jwksUrl
  "MCP_PUBLIC_CATALOG" $auth.jwt.publicCatalog) }}
{{- if $auth.jwt.existingSecret }}
- name: JWT_SECRET
  {{- include "trickbook.secretEnv" $auth.jwt | nindent 2 }}
{{- end }}
{{- end }}
{{- /* The service takes an empty variable for a mistake, so those are left out. */}}
{{- range $setting, $value := $settings }}
{{- if $value }}
- name: {{ $setting }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- end -}}
