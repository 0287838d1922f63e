x-blocking: &blocking {kind: fixed, when_full: block}

pools:
  - {name: typedPool, <<: *blocking, handler: mark}
  - {name: resultPool, <<: *blocking, handler: double}
  - {name: servicePool, <<: *blocking, handler: service.answer}
  - {name: forkPool, <<: *blocking, handler: forkingTree.visit}
  - {name: joinPool, <<: *blocking, handler: joiningTree.visit}
  - {name: largePool, <<: *blocking, handler: markLarge}
  - {name: indirectPool, <<: *blocking, handler: work.do}
  - {name: linePool, <<: *blocking, handler: countWords}
  - {name: priorityPool, <<: *blocking, handler: runRanked, order: byRank}
  - {name: timerPool, kind: scheduled, handler: fire}
