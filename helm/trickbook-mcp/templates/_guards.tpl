{{/* Values that would render, and then lose data, expose it or not start. */}}
{{- define "trickbook.guards" -}}
{{- $auth := .Values.auth -}}
{{- if not .Values.mongodb.existingSecret -}}
{{- fail "Set mongodb.existingSecret to a Secret that holds MONGODB_URI. Without MongoDB each replica would keep a SQLite file of its own, and split a rider's data." -}}
{{- end -}}
{{- $public := or .Values.ingress.enabled .Values.httpRoute.enabled (ne .Values.service.type "ClusterIP") -}}
{{- if and $public (eq $auth.mode "header") (not $auth.header.setByGateway) -}}
{{- fail "On a public route auth.mode=header lets anyone act as any rider. Use auth.mode=token or jwt, or set auth.header.setByGateway=true if a gateway in front sets the header." -}}
{{- end -}}
{{- if eq $auth.mode "jwt" -}}
{{- if not (or $auth.jwt.existingSecret $auth.jwt.issuer) -}}
{{- fail "auth.mode=jwt needs auth.jwt.existingSecret for the app's tokens, or auth.jwt.issuer for a provider's. With neither, use auth.mode=token." -}}
{{- end -}}
{{- if and (or $auth.jwt.audience $auth.jwt.jwksUrl $auth.jwt.riderClaim $auth.jwt.scopePrefix) (not $auth.jwt.issuer) -}}
{{- fail "auth.jwt.audience, jwksUrl, riderClaim and scopePrefix need auth.jwt.issuer." -}}
{{- end -}}
{{- if and $auth.jwt.appGraceDays (not $auth.jwt.existingSecret) -}}
{{- fail "auth.jwt.appGraceDays needs auth.jwt.existingSecret." -}}
{{- end -}}
{{- if and $auth.jwt.issuer (not (or $auth.jwt.audience (include "trickbook.publicUrl" .))) -}}
{{- fail "auth.jwt.issuer needs auth.jwt.audience, publicUrl or a route." -}}
{{- end -}}
{{- end -}}
{{- range $route := list "ingress" "httpRoute" -}}
{{- if and (get $.Values $route).enabled (not (get $.Values $route).host) -}}
{{- fail (printf "%s.enabled needs %s.host." $route $route) -}}
{{- end -}}
{{- end -}}
{{- if and .Values.httpRoute.enabled (not .Values.httpRoute.parentRefs) -}}
{{- fail "httpRoute.enabled needs httpRoute.parentRefs, the Gateway to attach to." -}}
{{- end -}}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.mcpFrom) -}}
{{- fail "networkPolicy.enabled needs networkPolicy.mcpFrom, or nothing could call the service." -}}
{{- end -}}
{{- $ours := list "MCP_HOST" "MCP_PORT" "MCP_ADMIN_PORT" "MCP_DEV_USER_ID" -}}
{{- range include "trickbook.env" . | fromYamlArray }}{{ $ours = append $ours .name }}{{ end -}}
{{- range .Values.extraEnv -}}
{{- if has .name $ours -}}
{{- fail (printf "extraEnv may not set %s, which the chart controls." .name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
