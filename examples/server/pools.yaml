pools:
  - name: renderer
    kind: elastic
    handler: server.render
    core: 2
    max: 8
    queue: 32
    keep_alive: 30s
