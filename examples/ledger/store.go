package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"time"

	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"github.com/poolgen/poolgen/executor"
)

// The trigger refuses an overdraft, so an account's events give the right result only in their order.
const schema = `
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS balances (account TEXT PRIMARY KEY, cents INTEGER NOT NULL CONSTRAINT no_overdraft CHECK (cents >= 0));
CREATE TABLE IF NOT EXISTS entries (
	position INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, account TEXT NOT NULL, cents INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS dead_letters (
	position INTEGER PRIMARY KEY, id INTEGER NOT NULL, account TEXT NOT NULL, cents INTEGER NOT NULL, error TEXT NOT NULL);
CREATE TRIGGER IF NOT EXISTS keep_balance AFTER INSERT ON entries BEGIN
	INSERT OR IGNORE INTO balances VALUES (NEW.account, 0);
	UPDATE balances SET cents = cents + NEW.cents WHERE account = NEW.account;
END`

// store is the SQLite file. SQLite has one writer at a time, and each handle says how long to wait for that turn.
type store struct {
	entries     *sql.DB // waits briefly, since the pool will try again
	deadLetters *sql.DB // waits long, since nothing will
}

func openHandle(path string, lockWait time.Duration) (*sql.DB, error) {
	return sql.Open("sqlite", fmt.Sprintf("file:%s?_txlock=immediate&_pragma=busy_timeout(%d)", url.PathEscape(path), lockWait.Milliseconds()))
}

func openStore(path string) (*store, error) {
	entries, err := openHandle(path, time.Second)
	if err != nil {
		return nil, err
	}
	deadLetters, err := openHandle(path, time.Minute)
	if err != nil {
		return nil, errors.Join(err, entries.Close())
	}
	s := &store{entries, deadLetters}
	_, err = deadLetters.Exec(schema)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), s.close())
	}
	return s, nil
}

func (s *store) close() error { return errors.Join(s.entries.Close(), s.deadLetters.Close()) }

func (s *store) addDeadLetter(e event, cause error) error {
	_, err := s.deadLetters.Exec("INSERT INTO dead_letters (id, account, cents, error) VALUES (?, ?, ?, ?)", e.ID, e.Account, e.Cents, cause.Error())
	return err
}

// connection is the state of one worker. The pool closes it.
type connection struct{ *sql.Conn }

func (s *store) connect(ctx context.Context) (connection, error) {
	conn, err := s.entries.Conn(ctx)
	return connection{conn}, err
}

// write is the pool's handler. It takes no context, so a transaction that has begun is left to end by itself.
func (c connection) write(events []event) error {
	tx, err := c.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO entries (id, account, cents) VALUES (?, ?, ?)") // the transaction's end closes it
	for i := 0; i < len(events) && err == nil; i++ {
		_, err = insert.Exec(events[i].ID, events[i].Account, events[i].Cents)
	}
	if err != nil {
		return errors.Join(permanentIfRefused(err), tx.Rollback())
	}
	return tx.Commit()
}

// permanentIfRefused rules out retries of an overdraft or a repeated id. The pool still tries the rest of that batch, one by one.
func permanentIfRefused(err error) error {
	const primaryCode = 0xff // the other bits say which kind of constraint it was
	failure, isSQLite := errors.AsType[*sqlite.Error](err)
	if isSQLite && failure.Code()&primaryCode == sqlitecodes.SQLITE_CONSTRAINT {
		return executor.Permanent(err)
	}
	return err
}
