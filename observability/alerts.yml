# The windows suit a workshop. In production, use minutes.
groups:
  - name: bank
    rules:
      # Health checks stay green while a dependency is slow, so this looks at what its callers wait.
      # Attempts that were cut short by a timeout count too, with the time that they had taken by then.
      - alert: SlowButNotDown
        expr: >
          histogram_quantile(0.9, sum by (service, dependency, le) (
            rate(bcps_dependency_duration_seconds_bucket[30s])
          )) > 0.75
          unless on (dependency) label_replace(max by (service) (up) == 0, "dependency", "$1", "service", "(.*)")
        for: 10s
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.dependency }} is up, but one call in ten from {{ $labels.service }} takes over 750 ms'

      # Retries hide a failing dependency from its users until they are what keeps it down.
      - alert: RetriesRising
        expr: >
          sum by (service) (rate(bcps_retries_total[30s]))
            / sum by (service) (rate(bcps_request_duration_seconds_count[30s])) > 0.1
        for: 10s
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.service }} makes more than one retry for every ten requests'

      # A breaker that keeps failing its probes alternates between open and half-open, so both count.
      - alert: BreakerOpen
        expr: sum by (service, crossing, instance) (bcps_breaker_state{state=~"open|half-open|forced-open"}) > 0
        for: 10s
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.service }} is refusing its {{ $labels.crossing }} calls'
