id: orphaned-hold
title: The purchase failed, and the money is still held
question: >
  Antifraude takes 8 s, and Tarjetas has a timeout of 10 s on it. Ana pays 60 €, and the till gives up after
  5 s. What happens to her money?
why: >
  A timeout knows nothing of the caller: Tarjetas went on for 3 s after the till had said "failed", and then
  held the money. A deadline travels with the request, so the work stops while the till is still listening.
cost: >
  The payment is still lost, and its slot is still busy for almost 5 s. A deadline saves work; it cannot bring
  back an answer that is lost on its way.

settings:
  preset: naive
  screening: { timeout: 10s, fallback: true }

traffic:
  - { who: shops, rate: 5, from: 1s, until: 5s }
  - { who: ana, at: 2s, amountCents: 6000 }
  - { who: luis, does: block, at: 4s }

timeline:
  - { at: 0s, set: { faults: { antifraude: { latency: slow } } } }

show:
  payments.approvedShare: Payments approved
  luis.maxMs: Luis's block took
  slots.peakBusy: Slots busy, of 28
  slots.abandonedMs: Work for callers who had left
  ana.orphanedCents: Held for Ana's failed purchase
  audit.orphanedHoldsCents: Orphaned in all

arms:
  - name: timeout-only
    role: broken
    label: 10 s timeout
    expect:
      ana.failed: 1
      ana.orphanedCents: 6000
      audit.orphanedHolds: 21
      slots.abandonedMs: { min: 50s }

  - name: deadline
    role: fixed
    label: Deadline
    settings:
      deadline: true
    expect:
      payments.approved: 0
      audit.findings: 0
      # Recording a decline can take a moment past the deadline on a busy machine.
      slots.abandonedMs: { max: 500ms }

predict: ana.orphanedCents

cure:
  ana.orphanedCents: 0
  audit.findings: 0

es:
  title: La compra ha fallado y el dinero sigue retenido
  question: >
    Antifraude tarda 8 s y Tarjetas lo llama con un timeout de 10 s. Ana paga 60 € y el datáfono se rinde a los
    5 s. ¿Qué pasa con su dinero?
  why: >
    Un timeout no sabe nada de quien llama: Tarjetas siguió trabajando 3 s después de que el datáfono diera el
    pago por fallido, y luego retuvo el dinero. El plazo (deadline) viaja con la petición, de modo que el
    trabajo se detiene cuando el datáfono aún está escuchando.
  cost: >
    El pago se pierde igualmente y su plaza sigue ocupada casi 5 s. Un plazo ahorra trabajo, pero no recupera
    una respuesta que se pierde por el camino.
  labels:
    Payments approved: Pagos aprobados
    Luis's block took: Duración del bloqueo de Luis
    Slots busy, of 28: Plazas ocupadas, de 28
    Work for callers who had left: Trabajo para quien ya se había ido
    Held for Ana's failed purchase: Retenido por la compra fallida de Ana
    Orphaned in all: Dinero huérfano en total
    10 s timeout: Timeout de 10 s
    Deadline: Plazo
