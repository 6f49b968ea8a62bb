# Prometheus alert rules. `promtool test rules tests/production/alerts_test.yml` checks them.
# Every replica reports what the database holds, so those rules keep one series of the several.
groups:
  - name: rdlrr
    rules:
      - alert: ReplicaDown
        expr: up{job="rdlrr"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, has lost its database, or refuses the key."

      - alert: DoorOffline
        expr: min without (instance) (rdlrr_door_heartbeat_age_seconds) > 180
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The kiosk at {{ $labels.door }} has been silent for {{ $value | humanizeDuration }}."

      - alert: LockFailing
        expr: sum without (instance) (increase(rdlrr_door_events_total{type="lock_failed"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The lock at {{ $labels.door }} did not open for somebody who was granted."

      - alert: DoorPausedOften
        expr: sum without (instance) (increase(rdlrr_door_events_total{type="paused"}[15m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.door }} keeps pausing after denials. Somebody can't get in, or should not."

      - alert: ReceiverFailing
        expr: max without (instance) (rdlrr_receiver_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.receiver }} takes no messages. `rdlrr receivers` says why."

      - alert: BackupOverdue
        expr: min without (instance) (rdlrr_backup_age_seconds) > 25 * 3600
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: There is no backup from the last day.

      - alert: TrainingFailed
        expr: max without (instance) (rdlrr_groups{state="failed"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A training failed. `rdlrr model` says why."

      - alert: ClockJumped
        # A jump is mostly seen at a start, before the first scrape, where increase() would miss it.
        expr: rdlrr_clock_jumps_total > 0 unless rdlrr_clock_jumps_total == rdlrr_clock_jumps_total offset 1h
        labels: {severity: warning}
        annotations:
          summary: "The clock of {{ $labels.instance }} jumped by more than a day. Check that it is right."
