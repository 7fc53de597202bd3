id: circuit-breaker
title: Stop calling what is not answering
question: >
  Antifraude hangs for ten seconds and then comes back. The 1 s timeout is on. Must every customer wait a second to
  be told what the bank already knows?
why: >
  The breaker counts failures, and opens when half of the recent calls have failed. Open, it refuses at once. Every
  2 s it goes half-open and lets one probe through, and the first probe that succeeds closes it.
cost: >
  It goes on refusing for a moment after Antifraude is back. And a twitchy one, which judges on three calls and
  takes an ordinary slow answer for a failure, refuses a service that is perfectly well.

settings:
  preset: naive
  screening: { timeout: 1s, fallback: true }
  faults: { antifraude: { latency: { p50: 80ms, p90: 150ms, p99: 250ms } } }

traffic:
  - { who: before, rate: 10, until: 2s }
  - { who: onset, rate: 10, from: 2s, until: 7s }
  - { who: during, rate: 10, from: 7s, until: 12s }
  - { who: recovery, rate: 10, from: 12s, until: 17s }
  - { who: after, rate: 10, from: 17s, until: 21s }

timeline:
  - { at: 2s, set: { faults: { antifraude: { latency: slow } } } }
  - { at: 12s, set: { faults: { antifraude: { latency: { p50: 80ms, p90: 150ms, p99: 250ms } } } } }

show:
  during.p50Ms: Median payment, from 5 s into the outage
  screening.timeouts: Timeouts waited out
  screening.breakerOpened: Times it opened
  screening.breakerHalfOpened: Times it went half-open
  screening.breakerClosed: Times it closed
  screening.breakerRefusals: Refused by the breaker
  recovery.approvedShare: Approved in the 5 s after the outage
  after.approvedShare: Approved after that

arms:
  - name: no-breaker
    role: broken
    label: No breaker
    expect:
      during.approved: 0
      during.p50Ms: { min: 990ms }
      screening.timeouts: { min: 90 }
      after.approvedShare: { min: 95% }

  - name: breaker
    role: fixed
    label: Breaker
    settings:
      screening: { breaker: { window: 10s, minCalls: 10, failureRatio: 50%, slow: 1s, open: 2s } }
    expect:
      during.p50Ms: { max: 250ms }
      screening.timeouts: { max: 45 }
      screening.breakerOpened: { min: 2 }
      screening.breakerHalfOpened: { min: 2 }
      screening.breakerClosed: { min: 1 }
      after.approvedShare: { min: 95% }
      audit.findings: 0

  - name: twitchy
    role: cost
    label: Twitchy, no outage
    healthy: true
    settings:
      screening: { breaker: { window: 10s, minCalls: 3, failureRatio: 10%, slow: 120ms, open: 2s } }
    expect:
      screening.timeouts: { max: 2 }
      screening.breakerRefusals: { min: 30 }

predict: during.p50Ms

cure:
  during.p50Ms: { max: 250ms }
  after.approvedShare: { min: 95% }
  audit.findings: 0

es:
  title: Deja de llamar a quien no contesta
  question: >
    Antifraude se cuelga durante diez segundos y luego vuelve. El timeout de 1 s está activado. ¿Tiene que
    esperar un segundo cada cliente para oír lo que el banco ya sabe?
  why: >
    El disyuntor (circuit breaker) cuenta los fallos y se abre cuando ha fallado la mitad de las llamadas
    recientes. Abierto, rechaza al instante. Cada 2 s queda a prueba (semiabierto) y deja pasar una llamada, y
    la primera que sale bien lo cierra.
  cost: >
    Sigue rechazando un momento cuando Antifraude ya ha vuelto. Y uno hipersensible, que juzga con tres llamadas
    y toma por fallo una respuesta algo lenta, rechaza a un servicio que está perfectamente.
  labels:
    Median payment, from 5 s into the outage: Duración mediana de un pago, tras 5 s de caída
    Timeouts waited out: Timeouts agotados
    Times it opened: Veces que se abrió
    Times it went half-open: Veces que quedó a prueba
    Times it closed: Veces que se cerró
    Refused by the breaker: Rechazados por el disyuntor
    Approved in the 5 s after the outage: Aprobados en los 5 s siguientes a la caída
    Approved after that: Aprobados después
    No breaker: Sin disyuntor
    Breaker: Disyuntor
    Twitchy, no outage: Hipersensible, sin caída
