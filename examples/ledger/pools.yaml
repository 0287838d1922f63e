pools:
  - name: writers
    kind: fixed
    workers: 4
    queue: 1000
    when_full: block
    key: accountOf
    batch: {size: 100, wait: 20ms}
    retry: {attempts: 10, backoff: 10ms, max_backoff: 1s}
    state: store.connect
    handler: connection.write
