global:
  # Short, so that an alert fires within the minute that a lesson lasts.
  scrape_interval: 2s
  evaluation_interval: 2s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: bank
    # Each name resolves to every replica of its service.
    dns_sd_configs:
      - { names: [tpv-gateway, tarjetas, antifraude, cuentas], type: A, port: 8080, refresh_interval: 5s }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: service }
