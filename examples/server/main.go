// Server runs jobs for HTTP clients. It answers 503 when its pool is full,
// cancels a job whose client leaves, and on SIGTERM drains and saves what is left.
//
//	curl -d '{"name": "a", "millis": 500}' localhost:8080/jobs
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "where to listen")
	grace := flag.Duration("grace", 5*time.Second, "how long jobs may go on after SIGTERM")
	save := flag.String("save", "unfinished.jsonl", "the file that unfinished jobs are added to")
	flag.Parse()
	if err := run(*addr, *grace, *save); err != nil {
		log.Fatal(err)
	}
}

func run(addr string, grace time.Duration, save string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	s, err := newServer(pretend)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	saved, err := os.OpenFile(save, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	log.Print("listening on ", listener.Addr())
	return errors.Join(s.serve(ctx, listener, grace, saved), saved.Close())
}

func pretend(ctx context.Context, j job) (string, error) {
	select {
	case <-time.After(time.Duration(j.Millis) * time.Millisecond):
		return j.Name + " is done\n", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
