id: double-charge
title: One purchase, two holds
question: >
  Ana pays 60 €. The bank approves, the answer is lost, and the till sends the payment again. This time it hears
  "approved". How much of her money is held?
why: >
  To the bank, a repeat looks just like a second purchase. An idempotency key names the purchase: only the request
  that stores the key does the work, and every copy is given its outcome.
cost: >
  The key remembers a "no" as well. A payment declined during a hiccup stays declined however often it is repeated,
  and the customer has to start a new one.

settings:
  preset: naive
  terminal: { attempts: 2, repeatAfter: 2.5s }
  screening: { fallback: true }

traffic:
  - { who: ana, at: 1s, amountCents: 6000 }
  - { who: shops, at: 1s, count: 9 }
  - { who: unlucky, at: 7s, count: 5 }

timeline:
  - { at: 0s, set: { faults: { tpv-gateway: { lostReplyRate: 100% } } } }
  - { at: 3s, set: { faults: { tpv-gateway: { lostReplyRate: 0 } } } }
  - { at: 6s, set: { faults: { tpv-gateway: { lostReplyRate: 100% }, antifraude: { errorRate: 100% } } } }
  - { at: 9s, set: { faults: { tpv-gateway: { lostReplyRate: 0 }, antifraude: { errorRate: 0 } } } }

show:
  ana.attempts: Requests from Ana's till
  ana.holds: Holds on her account
  ana.heldCents: Held for her 60 € purchase
  audit.doubleHoldsCents: Held twice, over 10 purchases
  unlucky.approved: Repeats approved after a hiccup, of 5

arms:
  - name: no-key
    role: broken
    label: No key
    expect:
      ana.approved: 1
      ana.attempts: 2
      ana.holds: 2
      ana.heldCents: 12000
      audit.doubleHolds: 10
      unlucky.approved: 5

  - name: idempotency-key
    role: fixed
    label: Idempotency key
    settings:
      idempotency: true
    expect:
      ana.approved: 1
      ana.attempts: 2
      ana.holds: 1
      ana.heldCents: 6000
      unlucky.declined: 5
      audit.findings: 0

predict: ana.heldCents

cure:
  ana.approved: 1
  ana.heldCents: 6000
  audit.findings: 0

es:
  title: Una compra, dos retenciones
  question: >
    Ana paga 60 €. El banco lo aprueba, la respuesta se pierde y el datáfono vuelve a enviar el pago. Esta vez
    sí recibe «aprobado». ¿Cuánto dinero tiene retenido Ana?
  why: >
    Para el banco, una repetición es idéntica a una segunda compra. La clave de idempotencia da nombre a la
    compra: solo trabaja la petición que guarda la clave, y todas las copias reciben su resultado.
  cost: >
    La clave también recuerda un «no». Un pago denegado durante un fallo breve sigue denegado por mucho que se
    repita, y el cliente tiene que empezar otro.
  labels:
    Requests from Ana's till: Peticiones del datáfono de Ana
    Holds on her account: Retenciones en su cuenta
    Held for her 60 € purchase: Retenido por su compra de 60 €
    Held twice, over 10 purchases: Retenido de más, en 10 compras
    Repeats approved after a hiccup, of 5: Repeticiones aprobadas tras un fallo breve, de 5
    No key: Sin clave
    Idempotency key: Clave de idempotencia
