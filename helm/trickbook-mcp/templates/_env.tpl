{{- define "trickbook.secretEnv" -}}
valueFrom:
  secretKeyRef:
    name: {{ .existingSecret | quote }}
    key: {{ .key | quote }}
{{- end -}}

{{/* Behind any other kind of Service, callers from outside can arrive from a node's own address. */}}
{{- define "trickbook.trustedProxies" -}}
{{- $isOnlyRouted := and (include "trickbook.routeHosts" .) (eq .Values.service.type "ClusterIP") -}}
{{- if .Values.trustedProxies -}}
{{- join "," .Values.trustedProxies -}}
{{- else if $isOnlyRouted -}}
10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7
{{- end -}}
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
  "MCP_TRUSTED_PROXIES" (include "trickbook.trustedProxies" .)
  "MCP_USER_HEADER" $auth.header.name
  "MONGODB_DATABASE" .Values.mongodb.database -}}
- name: POD_NAMESPACE
  valueFrom:
    fieldRef:
      fieldPath: metadata.namespace
- name: MONGODB_URI
  {{- include "trickbook.secretEnv" .Values.mongodb | nindent 2 }}
{{- if ne $auth.mode "header" }}
{{- $_ := set $settings "MCP_PUBLIC_CATALOG" $auth.jwt.publicCatalog }}
{{- end }}
{{- if eq $auth.mode "jwt" }}
{{- $_ := merge $settings (dict
  "JWT_APP_GRACE_DAYS" $auth.jwt.appGraceDays
  "JWT_AUDIENCE" $auth.jwt.audience
  "JWT_ISSUER" $auth.jwt.issuer
  "JWT_JWKS_URL" $auth.jwt.jwksUrl
  "JWT_RIDER_CLAIM" $auth.jwt.riderClaim
  "JWT_SCOPE_PREFIX" $auth.jwt.scopePrefix) }}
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
