id: overload
title: One terminal floods the bank
question: >
  Antifraude can answer 5 calls a second. A terminal with a bug sends 48 payments a second, and the quiet shops send
  2. Does the bank at least approve 5 a second?
why: >
  A bank that accepts everything queues everything, and each answer comes after its caller has given up. Shedding
  admits only what can finish in time, but the flood takes most of the places. A rate limit for each terminal, in
  front of it, makes the flood use up its own allowance and nobody else's.
cost: The limit refuses a busy terminal even when there is room, so some capacity goes unused.

settings:
  preset: naive
  screening: { timeout: 2s, fallback: true }

traffic:
  - { who: flood, rate: 48, from: 1s, until: 16s, terminals: 1, spacing: random }
  - { who: shops, rate: 2, from: 1s, until: 16s }

timeline:
  - { at: 0s, set: { faults: { antifraude: { latency: 200ms, capacity: { workers: 1, queue: 10000 } } } } }

# The broken bank would take most of a minute to work through its queue.
settle: 1s

show:
  payments.approvedPerSecond: Approved a second, of a possible 5
  shops.approvedShare: Quiet shops' payments approved
  shops.p50Ms: Their median wait
  gateway.shed: Shed
  gateway.rateLimited: Refused by the rate limit

arms:
  - name: accept-all
    role: broken
    label: Accept everything
    expect:
      payments.approvedPerSecond: { max: 1.25 }
      shops.approvedShare: { max: 15% }
      screening.timeouts: { min: 100 }
      slots.peakBusy: 28

  - name: shedding
    role: other
    label: Shedding alone
    settings:
      gateway: { shedding: { maxInFlight: 7 } }
    expect:
      payments.approvedPerSecond: { min: 4 }
      shops.approvedShare: { max: 50% }
      gateway.shed: { min: 600 }

  - name: limit-and-shedding
    role: fixed
    label: Limit and shedding
    settings:
      gateway: { rateLimit: { perSecond: 2.5, burst: 2 }, shedding: { maxInFlight: 7 } }
    expect:
      payments.approvedPerSecond: { min: 4 }
      shops.approvedShare: { min: 90% }
      gateway.rateLimited: { min: 600 }
      audit.findings: 0

predict: payments.approvedPerSecond

cure:
  payments.approvedPerSecond: { min: 4 }
  shops.approvedShare: { min: 90% }
  audit.findings: 0

es:
  title: Un datáfono inunda el banco
  question: >
    Antifraude puede atender 5 llamadas por segundo. Un datáfono averiado envía 48 pagos por segundo, y las
    tiendas tranquilas, 2. ¿Aprueba el banco al menos 5 por segundo?
  why: >
    Un banco que lo acepta todo lo pone todo en cola, y cada respuesta llega cuando quien la pidió ya se ha
    rendido. El descarte de carga solo admite lo que puede acabar a tiempo, pero la avalancha se queda con casi
    todas las plazas. Con un límite de ritmo por datáfono delante, la avalancha agota su propio margen y el
    de nadie más.
  cost: >
    El límite rechaza a un datáfono con mucha actividad aunque haya sitio, así que parte de la capacidad queda
    sin usar.
  labels:
    Approved a second, of a possible 5: Aprobados por segundo, de 5 posibles
    Quiet shops' payments approved: Pagos aprobados a las tiendas tranquilas
    Their median wait: Su espera mediana
    Shed: Descartados
    Refused by the rate limit: Rechazados por el límite de ritmo
    Accept everything: Aceptarlo todo
    Shedding alone: Solo descarte
    Limit and shedding: Límite y descarte
