# Example alerts for `relaylens record --prometheus-file`. See docs/history.md.
groups:
  - name: relaylens
    rules:
      # A lower bound counts too: an unknown lag has no relaylens_lag_seconds.
      - alert: ReplicaLagging
        expr: (relaylens_lag_seconds or relaylens_lag_min_seconds) - relaylens_configured_delay_seconds > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.server }} is at least {{ $value | humanizeDuration }} behind"

      - alert: ReplicaLagUnknown
        expr: relaylens_lag_known == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The lag of {{ $labels.server }} cannot be measured"

      # Stopped threads, errors, stalls, unreachable servers and the rest, each with its own severity label.
      - alert: ReplicationProblem
        expr: relaylens_finding{severity=~"warning|critical", code!="replica-lagging"}
        for: 1m
        annotations:
          summary: "{{ $labels.code }} on {{ $labels.server }}"

      # The collector serves the last file for ever, so silence has to be looked for.
      - alert: RelaylensSilent
        expr: time() - relaylens_poll_timestamp_seconds > 120
        labels: { severity: critical }
        annotations:
          summary: "The recorder on {{ $labels.instance }} has stopped polling"

      - alert: RelaylensGone
        expr: present_over_time(relaylens_poll_timestamp_seconds[1d]) unless relaylens_poll_timestamp_seconds
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The recorder on {{ $labels.instance }} has no metrics any more"

      - alert: RelaylensNotRecording
        expr: relaylens_history_recording == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The recorder on {{ $labels.instance }} cannot save its history"
