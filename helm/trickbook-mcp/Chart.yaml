apiVersion: v2
name: trickbook-mcp
description: A stateless MCP service for riders' trick lists, spots, tricks and boardsport knowledge
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
