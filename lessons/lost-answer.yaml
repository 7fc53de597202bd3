id: lost-answer
title: The bank said yes, and the till never heard it
question: >
  The deadline is on and every service is fast, but the network loses three answers in ten on their way back to
  the till, after the bank has committed. Is the deadline enough?
why: >
  The bank approved in time and cannot know that its answer was lost. Only the terminal knows, so it reverses
  every payment that it did not see approved, until the bank acknowledges that. Otherwise the money stays held
  until the hold expires, a week later. A short expiry is no cure: it ends the good holds too.
cost: The sale is still lost, and each failed payment makes at least one more request and one more commit.

settings:
  preset: naive
  deadline: true
  idempotency: true

traffic:
  - { who: shops, rate: 5, from: 1s, until: 13s, amountCents: 6000 }
  - { who: luis, does: block, at: 10s }

timeline:
  - { at: 0s, set: { faults: { tpv-gateway: { lostReplyRate: 30% } } } }
  # The audit waits for the last step, and by then every 3 s hold has expired.
  - { at: 18s, set: { faults: { tpv-gateway: { lostReplyRate: 0 } } } }

show:
  shops.approvedShare: Payments approved
  shops.failed: Tills that heard nothing
  luis.maxMs: Luis's block took
  slots.peakBusy: Slots busy, of 28
  slots.abandonedMs: Work for callers who had left
  audit.orphanedHoldsCents: Orphaned
  shops.heldCents: Still held, orphaned or not
  gateway.reversals: Reversals sent

arms:
  - name: deadline-only
    role: broken
    label: Deadline only
    expect:
      shops.failed: { min: 4 }
      shops.holds: 60
      audit.orphanedHolds: { min: 4 }
      slots.abandonedMs: 0
      luis.blocked: 1

  - name: reversals
    role: fixed
    label: Reversals
    settings:
      reversals: true
    expect:
      shops.failed: { min: 4 }
      shops.holds: { min: 24, max: 56 }
      gateway.reversals: { min: 4 }
      luis.blocked: 1
      audit.findings: 0

  - name: expiry
    role: other
    label: Holds expire in 3 s
    settings:
      cuentas: { holdTtl: 3s }
    expect:
      shops.failed: { min: 4 }
      audit.orphanedHolds: 0
      shops.holds: 0

predict: audit.orphanedHoldsCents

cure:
  shops.holds: { min: 24 }
  audit.findings: 0

es:
  title: El banco dijo que sí y el datáfono no se enteró
  question: >
    El plazo está activado y todos los servicios van rápido, pero la red pierde tres de cada diez respuestas de
    vuelta al datáfono, cuando el banco ya ha confirmado la operación. ¿Basta con el plazo?
  why: >
    El banco aprobó a tiempo y no puede saber que su respuesta se perdió. Solo lo sabe el datáfono, que por eso
    anula todo pago que no haya visto aprobado, e insiste hasta que el banco acusa recibo. Si no, el dinero
    queda retenido hasta que la retención caduca, una semana después. Acortar la caducidad no es la solución:
    acaba también con las retenciones buenas.
  cost: >
    La venta se pierde igualmente, y cada pago fallido supone al menos una petición y una escritura más.
  labels:
    Payments approved: Pagos aprobados
    Tills that heard nothing: Datáfonos sin respuesta
    Luis's block took: Duración del bloqueo de Luis
    Slots busy, of 28: Plazas ocupadas, de 28
    Work for callers who had left: Trabajo para quien ya se había ido
    Orphaned: Dinero huérfano
    Still held, orphaned or not: Sigue retenido, huérfano o no
    Reversals sent: Anulaciones enviadas
    Deadline only: Solo el plazo
    Reversals: Anulaciones
    Holds expire in 3 s: Caducan a los 3 s
