# Expected failures. An entry that starts to pass fails the run too.
server:
  # Each calls one of the suite's own fixture tools (test_*), which a product must not ship.
  - tools-call-simple-text:tools-call-simple-text
  - tools-call-image:tools-call-image
  - tools-call-audio:tools-call-audio
  - tools-call-embedded-resource:tools-call-embedded-resource
  - tools-call-mixed-content:tools-call-mixed-content
  - tools-call-error:tools-call-error
  - tools-call-with-progress:tools-call-with-progress
  - tools-call-sampling:tools-call-sampling
  - tools-call-elicitation:tools-call-elicitation
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general

  # Each reads a fixture resource (test://).
  - resources-read-text:resources-read-text
  - resources-read-binary:resources-read-binary
  - resources-templates-read:resources-templates-read

  # Each gets a fixture prompt (test_*).
  - prompts-get-simple:prompts-get-simple
  - prompts-get-with-args:prompts-get-with-args
  - prompts-get-embedded-resource:prompts-get-embedded-resource
  - prompts-get-with-image:prompts-get-with-image

  # A log level and a subscription last for a session. We have none, and advertise neither.
  - logging-set-level:logging-set-level
  - tools-call-with-logging:tools-call-with-logging
  - resources-subscribe:resources-subscribe
  - resources-unsubscribe:resources-unsubscribe

  # Warns that it cannot run without a session id. It runs and passes on 2026-07-28.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
