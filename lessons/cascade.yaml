id: cascade
title: One slow service takes down a call that never uses it
question: >
  Black Friday. Shops send 5 payments a second, and Antifraude starts taking 8 s. Luis has lost his wallet.
  Blocking a card never touches Antifraude. Can he block his?
why: >
  Each payment keeps one of Tarjetas's 28 slots while it waits for Antifraude, so the slots fill and Luis
  queues behind payments whose terminals left long ago. A timeout gives the slot back.
cost: Payments still fail, only sooner. A timeout protects the rest of the service, not the slow call.

settings:
  preset: naive
  screening: { fallback: true }

traffic:
  - { who: shops, rate: 5, until: 22s }
  - { who: luis, does: block, at: 20s, count: 3 }

timeline:
  - { at: 1s, set: { faults: { antifraude: { latency: slow } } } }

# The broken bank would take another 20 s to work through its queue.
settle: 1s

show:
  shops.approvedShare: Payments approved
  luis.failed: Luis's blocks that failed, of 3
  luis.maxMs: Luis waited
  slots.peakBusy: Slots busy, of 28
  slots.abandonedMs: Work for callers who had left
  audit.orphanedHoldsCents: Orphaned

arms:
  - name: no-timeout
    role: broken
    label: No timeout
    expect:
      luis.failed: 3
      slots.peakBusy: 28
      slots.peakQueued: { min: 15 }
      audit.orphanedHoldsCents: { min: 1 }

  - name: timeout
    role: fixed
    label: 1 s timeout
    settings:
      screening: { timeout: 1s }
    expect:
      luis.blocked: 3
      luis.maxMs: { max: 499ms }
      slots.peakBusy: { max: 14 }
      shops.approvedShare: { max: 10% }
      audit.findings: 0

predict: luis.failed

cure:
  luis.failed: 0
  luis.maxMs: { max: 499ms }
  audit.findings: 0

es:
  title: Un servicio lento tumba una llamada que ni siquiera lo usa
  question: >
    Black Friday. Las tiendas envían 5 pagos por segundo y Antifraude empieza a tardar 8 s. Luis ha perdido la
    cartera. Bloquear una tarjeta no pasa por Antifraude. ¿Podrá bloquear la suya?
  why: >
    Cada pago ocupa una de las 28 plazas de Tarjetas mientras espera a Antifraude, así que las plazas se llenan
    y Luis hace cola detrás de pagos cuyos datáfonos se rindieron hace rato. Un timeout libera la plaza.
  cost: >
    Los pagos siguen fallando, solo que antes. Un timeout protege al resto del servicio, no a la llamada lenta.
  labels:
    Payments approved: Pagos aprobados
    Luis's blocks that failed, of 3: Bloqueos de Luis fallidos, de 3
    Luis waited: Espera de Luis
    Slots busy, of 28: Plazas ocupadas, de 28
    Work for callers who had left: Trabajo para quien ya se había ido
    Orphaned: Dinero huérfano
    No timeout: Sin timeout
    1 s timeout: Timeout de 1 s
