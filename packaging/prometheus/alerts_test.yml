# promtool test rules packaging/prometheus/alerts_test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'relaylens_lag_seconds{server="delayed"}', values: 3601x20 }
      - { series: 'relaylens_configured_delay_seconds{server="delayed"}', values: 3600x20 }
      - { series: 'relaylens_lag_seconds{server="slow"}', values: 90x20 }
      - { series: 'relaylens_lag_min_seconds{server="slow"}', values: 89x20 }
      - { series: 'relaylens_configured_delay_seconds{server="slow"}', values: 0x20 }
      - { series: 'relaylens_lag_min_seconds{server="bounded"}', values: 300x20 }
      - { series: 'relaylens_lag_known{server="bounded"}', values: 0x20 }
      - { series: 'relaylens_configured_delay_seconds{server="bounded"}', values: 0x20 }
      - { series: 'relaylens_finding{server="db2",code="applier-error",severity="critical"}', values: 1x20 }
      - { series: 'relaylens_finding{server="db2",code="not-durable",severity="advice"}', values: 1x20 }
      - { series: 'relaylens_poll_timestamp_seconds{instance="well"}', values: 0+60x20 }
      - { series: 'relaylens_poll_timestamp_seconds{instance="hung"}', values: 0x20 }
      - { series: 'relaylens_poll_timestamp_seconds{instance="gone"}', values: 0 60 stale }
      - { series: 'relaylens_history_recording{instance="well"}', values: 1x20 }
      - { series: 'relaylens_history_recording{instance="full"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (alertname, server, instance) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="ReplicaLagging",server="slow"}', value: 1 }
          - { labels: '{alertname="ReplicaLagging",server="bounded"}', value: 1 }
          - { labels: '{alertname="ReplicaLagUnknown",server="bounded"}', value: 1 }
          - { labels: '{alertname="ReplicationProblem",server="db2"}', value: 1 }
          - { labels: '{alertname="RelaylensSilent",instance="hung"}', value: 1 }
          - { labels: '{alertname="RelaylensGone",instance="gone"}', value: 1 }
          - { labels: '{alertname="RelaylensNotRecording",instance="full"}', value: 1 }
