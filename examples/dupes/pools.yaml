pools:
  - name: hasher
    kind: fixed
    handler: index.hash
    workers: cpus
    queue: 256
    when_full: block
