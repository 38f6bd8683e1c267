{{- $companion := .Values.companion -}}
{{- range $channel, $bot := $companion.bots }}
{{- if $bot.enabled }}
{{- include "trickbook.companionGuards" $ }}
{{- $hasWebhook := eq $channel "whatsapp" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "trickbook.botName" (list $ $channel) }}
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
      {{- if $hasWebhook }}
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 20 }}
      {{- end }}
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
            {{- if $hasWebhook }}
            - name: COMPANION_DRAIN_SECONDS
              value: {{ $.Values.drainSeconds | quote }}
            {{- end }}
            {{- with $bot.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: admin
              containerPort: 9104
            {{- if $hasWebhook }}
            - name: webhook
              containerPort: 9103
            {{- end }}
          startupProbe:
            httpGet: {path: /health, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /ready, port: admin}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            {{- toYaml $companion.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
{{- end }}
{{- end }}
