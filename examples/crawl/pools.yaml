pools:
  - name: fetchers
    kind: fixed
    handler: crawler.fetch
    workers: 12
    queue: unbounded # the handler submits the links that it finds, so it must never wait for room
    key: hostOf
    per_key: 4
    # A host counts arrivals, and the pool counts starts. Four requests can be delayed into
    # the next second, and a second has two ends, so 45 starts never make more than 50 arrivals.
    per_key_rate: 45/s
    retry: {attempts: 4, backoff: 200ms}
    timeout: 30s
