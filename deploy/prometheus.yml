# Scrapes both replicas of docker-compose.yml through the proxy. See docs/site.md#monitoring.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: rdlrr
    scrape_interval: 30s
    scheme: https
    authorization:
      credentials_file: viewer.key
    tls_config:
      ca_file: root.crt # leave this out if the site has a public certificate
    static_configs:
      - targets: [doors.example.org]
        labels: {instance: replica-1, __metrics_path__: /replica-1/metrics}
      - targets: [doors.example.org]
        labels: {instance: replica-2, __metrics_path__: /replica-2/metrics}
