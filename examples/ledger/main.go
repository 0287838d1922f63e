// Ledger writes events to a SQLite file: in order for each account, in batched transactions, on one
// connection for each worker. An event that cannot be written goes to the table dead_letters.
//
//	echo '{"id": 1, "account": "rent", "cents": 500}' | go run . -file ledger.db
//
// At SIGTERM it stops accepting events, and logs how many it has accepted. Those that it cannot
// write within the grace period go to standard output, from where a later run can read them.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// feed returns once every event of the input has been dealt with, or at the first that is malformed or refused.
func feed(pool *writers, input io.Reader) error {
	decoder := json.NewDecoder(input)
	decoder.DisallowUnknownFields()
	for n := 1; ; n++ {
		var e event
		err := decoder.Decode(&e)
		if errors.Is(err, io.EOF) {
			return pool.WaitIdle(context.Background())
		}
		if err == nil {
			err = pool.Execute(e)
		}
		if err != nil {
			return fmt.Errorf("event %d of the input: %w", n, err)
		}
	}
}

func run(ctx context.Context, path string, grace time.Duration, input io.Reader, output io.Writer) error {
	l, err := openLedger(path)
	if err != nil {
		return err
	}
	fed := make(chan error, 1)
	go func() { fed <- feed(l.pool, input) }() // a signal cannot interrupt a read
	select {
	case err = <-fed:
	case <-ctx.Done():
	}
	left, closeErr := l.close(grace)
	log.Printf("accepted %d events, and handed back %d", l.pool.Stats().Accepted, len(left))
	encoder := json.NewEncoder(output)
	var writeErr error
	for i := 0; i < len(left) && writeErr == nil; i++ {
		writeErr = encoder.Encode(left[i])
	}
	return errors.Join(err, closeErr, writeErr)
}

func main() {
	path := flag.String("file", "ledger.db", "the SQLite file")
	grace := flag.Duration("grace", 10*time.Second, "how long to go on writing after a signal")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := run(ctx, *path, *grace, os.Stdin, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
