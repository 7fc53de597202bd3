id: bulkhead
title: With enough traffic, a timeout is not enough
question: >
  Antifraude takes 8 s again, and the 1 s timeout is on. But now shops send 40 payments a second. Can Luis still
  block his card?
why: >
  40 payments a second, at 1 s each, need 40 slots, and Tarjetas has 28. A timeout limits how long each call waits;
  a bulkhead limits how many wait at once. With 20 for Antifraude, 8 slots stay free at any rate.
cost: The compartment is full in a healthy burst too, and refuses payments that a queue would have served.

settings:
  preset: naive
  screening: { timeout: 1s, fallback: true }
  # Its healthy pace here, slow enough for a burst to overlap on any machine.
  faults: { antifraude: { latency: 400ms } }

traffic:
  - { who: burst, at: 0s, count: 60 }
  - { who: shops, rate: 40, from: 4s, until: 21s }
  - { who: luis, does: block, at: 20s, count: 3 }

timeline:
  - { at: 3500ms, set: { faults: { antifraude: { latency: slow } } } }

# The broken bank would go on working through its queue.
settle: 1s

show:
  luis.failed: Luis's blocks that failed, of 3
  luis.maxMs: Luis waited
  slots.peakQueued: Longest queue for a slot
  screening.bulkheadRefusals: Refused by the bulkhead
  burst.approved: Approved in a healthy burst of 60

arms:
  - name: timeout-only
    role: broken
    label: 1 s timeout
    expect:
      luis.failed: 3
      slots.peakBusy: 28
      slots.peakQueued: { min: 140 }
      screening.timeouts: { min: 300 }
      burst.approved: { min: 57 }

  - name: bulkhead
    role: fixed
    label: 20-slot bulkhead
    settings:
      screening: { bulkhead: { slots: 20, queue: 0 } }
    expect:
      luis.blocked: 3
      luis.maxMs: { max: 499ms }
      screening.bulkheadRefusals: { min: 250 }
      burst.approved: { min: 20, max: 56 }
      audit.findings: 0

predict: luis.failed

cure:
  luis.failed: 0
  luis.maxMs: { max: 499ms }
  burst.approved: { min: 20 }
  audit.findings: 0

es:
  title: Con mucho tráfico, un timeout no basta
  question: >
    Antifraude vuelve a tardar 8 s y el timeout de 1 s está activado. Pero ahora las tiendas envían 40 pagos por
    segundo. ¿Podrá Luis bloquear su tarjeta?
  why: >
    40 pagos por segundo, a 1 s cada uno, necesitan 40 plazas, y Tarjetas tiene 28. Un timeout limita cuánto
    espera cada llamada; un mamparo (bulkhead) limita cuántas esperan a la vez. Con 20 para Antifraude, quedan 8
    plazas libres haya el tráfico que haya.
  cost: >
    El compartimento también se llena con una ráfaga cuando todo va bien, y rechaza pagos que una cola habría
    atendido.
  labels:
    Luis's blocks that failed, of 3: Bloqueos de Luis fallidos, de 3
    Luis waited: Espera de Luis
    Longest queue for a slot: Cola más larga para una plaza
    Refused by the bulkhead: Rechazados por el mamparo
    Approved in a healthy burst of 60: Aprobados en una ráfaga de 60, sin avería
    1 s timeout: Timeout de 1 s
    20-slot bulkhead: Mamparo de 20 plazas
