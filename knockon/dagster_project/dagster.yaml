# Dagster's own settings. knockon copies this file into each home, and keeps the copy if you edit it.
telemetry:
  enabled: false

# No newsletter prompt when the UI is first opened.
nux:
  enabled: false

# Frees the slot of a run that was cancelled or whose process died.
run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 60

concurrency:
  runs:
    max_concurrent_runs: 2

python_logs:
  python_log_level: INFO
  managed_python_loggers: [knockon]

# Progress is in the event log already, and capturing it again costs each step two helper processes.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
