package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const accounts = 20

func isOverdraft(id int64) bool { return id%499 == 498 }

// eventOf has each account pay in a sum and take it out again, so that most changes of order overdraw it.
// An overdraft is not part of that pattern.
func eventOf(id int64) event {
	if isOverdraft(id) {
		return event{id, fmt.Sprint("account ", id%accounts), -1_000_000}
	}
	n := id - id/499
	round := n / accounts
	return event{id, fmt.Sprint("account ", n%accounts), (1 + round/2) * (1 - round%2*2)}
}

func openForTest(t *testing.T, path string) *sql.DB {
	t.Helper()
	db, err := openHandle(path, time.Minute)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func readTable(t *testing.T, path, table string) (events []event) {
	t.Helper()
	rows, err := openForTest(t, path).Query("SELECT id, account, cents FROM " + table + " ORDER BY position")
	require.NoError(t, err)
	for rows.Next() {
		var e event
		require.NoError(t, rows.Scan(&e.ID, &e.Account, &e.Cents))
		events = append(events, e)
	}
	require.NoError(t, rows.Err())
	return events
}

// requireAccountedFor checks that each accepted event has ended in one way, and none out of its account's order.
func requireAccountedFor(t *testing.T, path string, accepted int, handedBack []event) (written, dead []event) {
	t.Helper()
	written, dead = readTable(t, path, "entries"), readTable(t, path, "dead_letters")
	ends, latest := make([]int, accepted), map[string]int64{}
	note := func(e event) {
		require.Equal(t, eventOf(e.ID), e)
		require.Less(t, e.ID, int64(accepted))
		ends[e.ID]++
	}
	noteInOrder := func(events []event, how string) {
		for _, e := range events {
			note(e)
			require.GreaterOrEqual(t, e.ID, latest[e.Account], "an event was %s out of order", how)
			latest[e.Account] = e.ID
		}
	}
	noteInOrder(written, "written")
	for _, e := range dead {
		note(e)
		require.True(t, isOverdraft(e.ID), "event %d is sound, and was dead-lettered", e.ID)
		latest[e.Account] = max(latest[e.Account], e.ID)
	}
	noteInOrder(handedBack, "handed back")
	for id, count := range ends {
		require.Equal(t, 1, count, "the ends of event %d", id)
	}
	return written, dead
}

// startLocked submits events to a ledger whose file another writer has locked, and waits for an attempt to fail.
func startLocked(t *testing.T, path string, events int64) (l *ledger, lock *sql.Tx) {
	t.Helper()
	failed := make(chan struct{})
	noteFailure := sync.OnceFunc(func() { close(failed) })
	l, err := openLedger(path, func(c *writersConfig) {
		c.AfterExecute = func(context.Context, event, error) { noteFailure() }
	})
	require.NoError(t, err)
	lock, err = openForTest(t, path).Begin()
	require.NoError(t, err)
	for id := range events {
		require.NoError(t, l.pool.Execute(eventOf(id)))
	}
	<-failed
	return l, lock
}

func TestEventsAreRetriedOnceALockIsGone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	l, lock := startLocked(t, path, 600)
	require.NoError(t, lock.Rollback())
	left, err := l.close(time.Hour)
	require.NoError(t, err)

	written, dead := requireAccountedFor(t, path, 600, left)
	assert.Len(t, written, 599)
	assert.Equal(t, []event{eventOf(498)}, dead)
	assert.Positive(t, l.pool.Stats().Retried)
	assert.FileExists(t, path)
}

func TestALockThatOutlastsTheGracePeriodHandsEverythingBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	l, lock := startLocked(t, path, 600)
	left, err := l.close(100 * time.Millisecond)
	require.NoError(t, err)
	require.NoError(t, lock.Rollback())

	requireAccountedFor(t, path, 600, left)
	assert.Len(t, left, 600)
}

func TestADeadLetterThatCannotBeWrittenStopsTheLedger(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	l, err := openLedger(path)
	require.NoError(t, err)
	require.NoError(t, l.store.deadLetters.Close())
	l.pool.Pause()
	for id := range int64(600) {
		require.NoError(t, l.pool.Execute(eventOf(id)))
	}
	left, err := l.close(time.Hour)

	require.ErrorContains(t, err, "recording that event 498 failed")
	requireAccountedFor(t, path, 600, left)
	assert.Contains(t, left, eventOf(498))
}

func TestMalformedInputIsNamedAndEarlierEventsAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	input := `{"id": 0, "account": "account 0", "cents": 1} {"id": 1, "acount": "account 1"}`
	err := run(t.Context(), path, time.Hour, strings.NewReader(input), io.Discard)

	require.ErrorContains(t, err, `event 2 of the input: json: unknown field "acount"`)
	requireAccountedFor(t, path, 1, nil)
}
