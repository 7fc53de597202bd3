id: policy-order
title: The same defences, in another order
question: >
  Tarjetas has a retry of 3 attempts, and a breaker that judges on 20 calls. Antifraude hangs. Does it matter which
  of the two wraps the other?
why: >
  With the retry inside, the breaker sees one failure for every three calls, and only when the last has timed out.
  With the retry outside, it counts every attempt, so it opens sooner, and once open it ends the retries too.
cost: >
  It also opens on a blip of 20 errors, which a retry on the inside would mostly have hidden from it, and then
  refuses an Antifraude that is well again.

settings:
  preset: naive
  screening:
    order: [breaker, retry, bulkhead, timeout]
    timeout: 500ms
    retry: { attempts: 3, strategy: regular, jitter: none, delay: 100ms, budget: false }
    breaker: { window: 30s, minCalls: 20, failureRatio: 50%, slow: 5s, open: 30s }
    fallback: true

traffic:
  - { who: shops, rate: 5, from: 500ms, until: 10500ms }

timeline:
  - { at: 0s, set: { faults: { antifraude: { latency: slow } } } }

show:
  antifraude.calls: Calls to Antifraude
  screening.timeToOpenMs: Time until the breaker opened
  screening.breakerRefusals: Refused by the breaker
  shops.approvedShare: Payments approved

arms:
  - name: retry-inside
    role: broken
    label: Retry inside
    expect:
      antifraude.calls: { min: 70 }
      screening.breakerOpened: 1
      screening.timeToOpenMs: { min: 5s }

  - name: retry-outside
    role: fixed
    label: Retry outside
    settings:
      screening: { order: [retry, breaker, bulkhead, timeout] }
    expect:
      antifraude.calls: { max: 40 }
      screening.breakerOpened: 1
      screening.timeToOpenMs: { max: 4.5s }
      audit.findings: 0

  - name: inside-blip
    role: other
    label: Inside, a blip
    healthy: true
    settings:
      faults: { antifraude: { failNext: 20 } }
    expect:
      screening.breakerOpened: 0
      shops.approvedShare: { min: 80% }

  - name: outside-blip
    role: cost
    label: Outside, a blip
    healthy: true
    settings:
      screening: { order: [retry, breaker, bulkhead, timeout] }
      faults: { antifraude: { failNext: 20 } }
    expect:
      screening.breakerOpened: 1
      shops.approvedShare: { max: 10% }

predict: antifraude.calls

cure:
  antifraude.calls: { max: 40 }
  audit.findings: 0

es:
  title: Las mismas defensas, en otro orden
  question: >
    Tarjetas hace hasta 3 intentos y tiene un disyuntor que juzga con 20 llamadas. Antifraude se cuelga.
    ¿Importa cuál de las dos defensas envuelve a la otra?
  why: >
    Con el reintento dentro, el disyuntor ve un fallo por cada tres llamadas, y solo cuando la última ha agotado
    su timeout. Con el reintento fuera cuenta cada intento, así que se abre antes y, una vez abierto, corta
    también los reintentos.
  cost: >
    También se abre con una racha de 20 errores que un reintento interior le habría ocultado casi entera, y
    luego rechaza a un Antifraude que ya está bien.
  labels:
    Calls to Antifraude: Llamadas a Antifraude
    Time until the breaker opened: Tiempo hasta que se abrió el disyuntor
    Refused by the breaker: Rechazados por el disyuntor
    Payments approved: Pagos aprobados
    Retry inside: Reintento dentro
    Retry outside: Reintento fuera
    Inside, a blip: Dentro, fallo breve
    Outside, a blip: Fuera, fallo breve
