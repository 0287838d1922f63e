pools:
  - name: workers
    kind: fixed
    handler: replica.process
    workers: 4
    queue: 8
    when_full: block
