# Generated from the Helm chart by scripts/render-k8s.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trickbook-mcp
  labels:
    app.kubernetes.io/name: trickbook-mcp
    app.kubernetes.io/instance: "trickbook-mcp"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: trickbook-mcp
      app.kubernetes.io/instance: "trickbook-mcp"

---
apiVersion: v1
kind: Service
metadata:
  name: trickbook-mcp
  labels:
    app.kubernetes.io/name: trickbook-mcp
    app.kubernetes.io/instance: "trickbook-mcp"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: trickbook-mcp
    app.kubernetes.io/instance: "trickbook-mcp"
  ports:
    - name: mcp
      port: 9101
      targetPort: mcp

---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trickbook-mcp
  labels:
    app.kubernetes.io/name: trickbook-mcp
    app.kubernetes.io/instance: "trickbook-mcp"
spec:
  replicas: 3
  # Time for the ingress to learn of a new pod before an old one stops.
  minReadySeconds: 5
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: trickbook-mcp
      app.kubernetes.io/instance: "trickbook-mcp"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: trickbook-mcp
        app.kubernetes.io/instance: "trickbook-mcp"
    spec:
      automountServiceAccountToken: false
      # A Service named mcp would otherwise set MCP_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: trickbook-mcp
              app.kubernetes.io/instance: "trickbook-mcp"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: trickbook-mcp
              app.kubernetes.io/instance: "trickbook-mcp"
      containers:
        - name: trickbook-mcp
          image: "trickbook-mcp:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: MONGODB_URI
              valueFrom:
                secretKeyRef:
                  name: "trickbook-mcp"
                  key: "MONGODB_URI"
            - name: JWT_SECRET
              valueFrom:
                secretKeyRef:
                  name: "trickbook-mcp"
                  key: "JWT_SECRET"
            - name: MCP_ALLOWED_HOSTS
              value: "trickbook-mcp,trickbook-mcp.$(POD_NAMESPACE),trickbook-mcp.$(POD_NAMESPACE).svc,trickbook-mcp.$(POD_NAMESPACE).svc.cluster.local"
            - name: MCP_AUTH
              value: "jwt"
            - name: MCP_DRAIN_SECONDS
              value: "10"
            - name: MCP_USER_HEADER
              value: "x-user-id"
            - name: MONGODB_DATABASE
              value: "TrickList2"
          ports:
            - name: mcp
              containerPort: 9101
            - name: admin
              containerPort: 9102
          startupProbe:
            httpGet: {path: /health, port: mcp}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: mcp}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /ready, port: mcp}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
