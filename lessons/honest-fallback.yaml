id: honest-fallback
title: A fallback must not invent an answer
question: >
  Antifraude is down, so nobody can check a transfer's beneficiary. Ten transfers go to a friend, and five to a money
  mule on the deny list. What should Cuentas do with them?
why: >
  "Assume valid" turns "I do not know" into "yes", and money that has left does not come back. The honest answer is
  "pending": hold the money, keep the transfer in Postgres, and ask again until Antifraude gives its verdict.
cost: >
  Honest customers wait, with their money held. If the outage outlasts the reconciler's tries, each transfer goes to
  the dead letter, and a person has to review it.

settings:
  validating: { fallback: assume-valid }
  cuentas: { reconciler: { tries: 30, firstWait: 500ms, maxWait: 1s } }

traffic:
  - { who: friend, does: transfer, rate: 5, from: 1s, until: 3s, amountCents: 5000 }
  - { who: mule, does: transfer, to: mule, rate: 2.5, from: 1s, until: 3s, amountCents: 90000 }

timeline:
  - { at: 0s, set: { faults: { antifraude: { outage: true } } } }
  - { at: 10s, set: { faults: { antifraude: { outage: false } } } }

settle: 20s

show:
  mule.paidCents: Paid to the mule
  mule.rejected: Rejected as fraud, of 5
  friend.toldPending: Honest customers told "pending", of 10
  friend.paidCents: Paid to the friend, of 500 €
  friend.needsReview: Honest transfers left for a person

arms:
  - name: assume-valid
    role: broken
    label: Assume valid
    expect:
      mule.completed: 5
      audit.deniedPayoutsCents: 450000
      friend.toldPending: 0

  - name: pending
    role: fixed
    label: Pending
    settings:
      validating: { fallback: true }
    expect:
      mule.toldPending: 5
      mule.rejected: 5
      mule.paidCents: 0
      friend.toldPending: 10
      friend.completed: 10
      friend.paidCents: 50000
      audit.findings: 0

  - name: dead-letter
    role: cost
    label: Pending, 2 tries
    settings:
      validating: { fallback: true }
      cuentas: { reconciler: { tries: 2 } }
    expect:
      mule.needsReview: 5
      mule.paidCents: 0
      friend.needsReview: 10
      friend.heldCents: 50000
      audit.findings: 0

predict: mule.paidCents

cure:
  mule.paidCents: 0
  friend.paidCents: 50000
  audit.findings: 0

es:
  title: Una alternativa (fallback) no debe inventarse la respuesta
  question: >
    Antifraude está caído y nadie puede comprobar el beneficiario de una transferencia. Diez van a un amigo y
    cinco a una mula que está en la lista de denegados. ¿Qué debe hacer Cuentas con ellas?
  why: >
    «Darla por válida» convierte un «no lo sé» en un «sí», y el dinero que sale no vuelve. La respuesta honrada
    es «pendiente»: retener el dinero, guardar la transferencia en Postgres y volver a preguntar hasta que
    Antifraude dé su veredicto.
  cost: >
    Los clientes honrados esperan con su dinero retenido. Si la caída dura más que los intentos del conciliador,
    cada transferencia pasa a la cola de revisión y tiene que mirarla una persona.
  labels:
    Paid to the mule: Pagado a la mula
    Rejected as fraud, of 5: Rechazadas por fraude, de 5
    Honest customers told "pending", of 10: Clientes honrados que oyeron «pendiente», de 10
    Paid to the friend, of 500 €: Pagado al amigo, de 500 €
    Honest transfers left for a person: Transferencias legítimas a revisión manual
    Assume valid: Darla por válida
    Pending: Pendiente
    Pending, 2 tries: Pendiente, 2 intentos
