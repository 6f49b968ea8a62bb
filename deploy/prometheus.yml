# Scrapes both replicas of docker-compose.yml through the proxy.
#
# 1. Copy this file and alerts.yml to Prometheus's folder, and put your site's name in place of doors.example.org.
# 2. There, run `rdlrr keys create Prometheus --role viewer > viewer.key`, and add the site's root.crt.
# 3. Run `promtool check config prometheus.yml`, and start Prometheus.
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
