pools:
  - name: deliveries
    kind: scheduled
    handler: courier.deliver
    workers: 4
