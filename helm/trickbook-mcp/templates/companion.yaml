{{- $companion := .Values.companion -}}
{{- range $channel, $bot := $companion.bots }}
{{- if $bot.enabled }}
{{- include "trickbook.companionGuards" $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ printf "%s-%s" (include "trickbook.name" $ | trunc 52 | trimSuffix "-") $channel }}
  labels:
    {{- include "trickbook.companionSelector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $channel }}
spec:
  replicas: {{ $bot.replicaCount }}
  selector:
    matchLabels:
      {{- include "trickbook.companionSelector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $channel }}
  template:
    metadata:
      labels:
        {{- include "trickbook.companionSelector" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $channel }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      {{- $optional := pick $.Values "nodeSelector" "tolerations" "priorityClassName" }}
      {{- range $field, $value := merge $optional (dict "imagePullSecrets" $.Values.image.pullSecrets) }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: companion
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [{{ $channel }}]
          envFrom:
            - secretRef:
                name: {{ $companion.existingSecret | quote }}
          env:
            # Named again so that a pod does not start without it, and keep threads of its own.
            - name: COMPANION_MONGODB_URI
              {{- include "trickbook.secretEnv" (dict "existingSecret" $companion.existingSecret "key" "COMPANION_MONGODB_URI") | nindent 14 }}
            {{- if ne $.Values.auth.mode "header" }}
            - name: MCP_TOKEN
              {{- include "trickbook.secretEnv" (dict "existingSecret" $companion.existingSecret "key" "MCP_TOKEN") | nindent 14 }}
            {{- end }}
            - name: MCP_URL
              value: http://{{ include "trickbook.name" $ }}:{{ $.Values.service.port }}/mcp
            - name: MCP_USER_HEADER
              value: {{ $.Values.auth.header.name | quote }}
            - name: OPENAI_BASE_URL
              value: {{ $companion.modelUrl | quote }}
            - name: COMPANION_MODEL
              value: {{ $companion.model | quote }}
            {{- with $bot.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources:
            {{- toYaml $companion.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
{{- end }}
{{- end }}
