pools:
  - name: walker
    kind: fixed
    handler: crawl.visit
    queue: 64
