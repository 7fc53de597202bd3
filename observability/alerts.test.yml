# promtool test rules observability/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 2s

tests:
  - name: a slow dependency alerts only while it is up
    interval: 2s
    input_series:
      - series: bcps_dependency_duration_seconds_bucket{service="tarjetas",dependency="antifraude",le="0.75"}
        values: 0+10x30 300x90
      - series: bcps_dependency_duration_seconds_bucket{service="tarjetas",dependency="antifraude",le="2.5"}
        values: 0+10x120
      - series: bcps_dependency_duration_seconds_bucket{service="tarjetas",dependency="antifraude",le="+Inf"}
        values: 0+10x120
      - series: up{service="antifraude"}
        values: 1x75 0x45
    alert_rule_test:
      - { eval_time: 1m, alertname: SlowButNotDown, exp_alerts: [] }
      - eval_time: 2m
        alertname: SlowButNotDown
        exp_alerts:
          - exp_labels: { severity: page, service: tarjetas, dependency: antifraude }
            exp_annotations:
              summary: antifraude is up, but one call in ten from tarjetas takes over 750 ms
      - { eval_time: 3m, alertname: SlowButNotDown, exp_alerts: [] }

  - name: a trickle of retries is normal, and a fifth of all requests is not
    interval: 2s
    input_series:
      - series: bcps_request_duration_seconds_count{service="tarjetas"}
        values: 0+100x60
      - series: bcps_retries_total{service="tarjetas",cause="timeout"}
        values: 0+1x30 50+20x29
    alert_rule_test:
      - { eval_time: 1m, alertname: RetriesRising, exp_alerts: [] }
      - eval_time: 2m
        alertname: RetriesRising
        exp_alerts:
          - exp_labels: { severity: ticket, service: tarjetas }
            exp_annotations: { summary: tarjetas makes more than one retry for every ten requests }

  - name: a breaker alerts through its probes, and not for one blip
    interval: 2s
    input_series:
      - series: bcps_breaker_state{service="tarjetas",crossing="screening",instance="a",state="open"}
        values: 0 1 1 0 0 0 0 0 0 0 1 0 1 0 1 0 1 0 1 0 1
      - series: bcps_breaker_state{service="tarjetas",crossing="screening",instance="a",state="half-open"}
        values: 0 0 0 0 0 0 0 0 0 0 0 1 0 1 0 1 0 1 0 1 0
    alert_rule_test:
      - { eval_time: 16s, alertname: BreakerOpen, exp_alerts: [] }
      - eval_time: 40s
        alertname: BreakerOpen
        exp_alerts:
          - exp_labels: { severity: page, service: tarjetas, crossing: screening, instance: a }
            exp_annotations: { summary: tarjetas is refusing its screening calls }
