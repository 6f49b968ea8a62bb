# For `promtool test rules`. A sample is a minute.
rule_files: [../../deploy/alerts.yml]
tests:
  - name: a healthy site raises nothing, and a fault raises one alert however many replicas report it
    interval: 1m
    input_series:
      - {series: 'up{job="rdlrr",instance="1"}', values: 1x200}
      - {series: 'up{job="rdlrr",instance="2"}', values: 1x100 0x100}
      - {series: 'rdlrr_door_heartbeat_age_seconds{door="Gate",instance="1"}', values: 10x100 60+60x100}
      - {series: 'rdlrr_door_heartbeat_age_seconds{door="Gate",instance="2"}', values: 10x100 60+60x100}
      - {series: 'rdlrr_door_events_total{door="Gate",type="lock_failed",instance="1"}', values: 0x200}
      - {series: 'rdlrr_door_events_total{door="Gate",type="lock_failed",instance="2"}', values: 0x160 1x40}
      - {series: 'rdlrr_door_events_total{door="Gate",type="paused",instance="1"}', values: 0x90 1x70 2x2 3 4x40}
      - {series: 'rdlrr_receiver_failing{receiver="Home",instance="1"}', values: 0x95 1x4 0x10 1x90}
      - {series: 'rdlrr_backup_age_seconds{instance="1"}', values: 83940+60x200}
      - {series: 'rdlrr_groups{state="failed",instance="1"}', values: 0x100 1x100}
      - {series: 'rdlrr_clock_jumps_total{instance="1"}', values: 0x200}
      - {series: 'rdlrr_clock_jumps_total{instance="2"}', values: _x150 1x50}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 100m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 170m
        exp_samples:
          - {labels: '{alertname="ReplicaDown"}', value: 1}
          - {labels: '{alertname="DoorOffline"}', value: 1}
          - {labels: '{alertname="LockFailing"}', value: 1}
          - {labels: '{alertname="DoorPausedOften"}', value: 1}
          - {labels: '{alertname="ReceiverFailing"}', value: 1}
          - {labels: '{alertname="BackupOverdue"}', value: 1}
          - {labels: '{alertname="TrainingFailed"}', value: 1}
          - {labels: '{alertname="ClockJumped"}', value: 1}
    alert_rule_test:
      - alertname: DoorOffline
        eval_time: 110m
        exp_alerts:
          - exp_labels: {severity: critical, door: Gate}
            exp_annotations: {summary: The kiosk at Gate has been silent for 10m 0s.}

  - name: a site that has never been backed up is overdue, and a jump of the clock is forgotten
    interval: 1m
    input_series:
      - {series: 'rdlrr_backup_age_seconds{instance="1"}', values: +Inf+0x100}
      - {series: 'rdlrr_clock_jumps_total{instance="1"}', values: 1x100}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples: [{labels: '{alertname="BackupOverdue"}', value: 1}]
