x-blocking: &blocking {kind: fixed, when_full: block}

pools:
  - {name: typedPool, <<: *blocking, handler: mark}
  - {name: singlePool, kind: single, when_full: block, handler: mark}
  - {name: resultPool, <<: *blocking, handler: double}
  - {name: methodPool, <<: *blocking, handler: service.handle}
  - {name: largePool, <<: *blocking, handler: markLarge}
  - {name: pointerPool, <<: *blocking, handler: markPointer}
  - {name: indirectPool, <<: *blocking, handler: work.do}
  - {name: linePool, <<: *blocking, handler: countWords}
  - {name: priorityPool, <<: *blocking, handler: runRanked, order: byRank}
  - {name: timerPool, kind: scheduled, handler: fire}
