// Server runs jobs for the HTTP clients of several tenants, and keeps a busy tenant from
// crowding out a quiet one. It answers 503 at once to a job that it has no room or no time
// for, cancels a job whose client leaves, and on SIGTERM drains and saves what is left.
//
//	curl -d '{"tenant": "orchard", "name": "a", "millis": 500}' localhost:8080/jobs
//
// Operators have a port of their own, with a live page at localhost:6060/debug/pools and
// metrics at localhost:6060/debug/vars.
//
// The pool and the handlers are in package jobs.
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

	"github.com/poolgen/poolgen/examples/server/jobs"
	"github.com/poolgen/poolgen/executor"
)

type flags struct {
	addr, adminAddr, save string
	deadline, grace       time.Duration
	pool                  executor.Settings
}

func main() {
	var f flags
	flag.StringVar(&f.addr, "addr", "localhost:8080", "where to listen for clients")
	flag.StringVar(&f.adminAddr, "admin", "localhost:6060", "where to listen for operators, who can pause and resize the pool")
	flag.StringVar(&f.save, "save", "unfinished.jsonl", "the file that unfinished jobs are added to")
	flag.DurationVar(&f.deadline, "deadline", 2*time.Second, "how long a job may wait and run")
	flag.DurationVar(&f.grace, "grace", 5*time.Second, "how long jobs may go on after SIGTERM")
	flag.Var(&f.pool, "pool", "the pool's settings, as in workers=16,per_key=12")
	flag.Parse()
	err := run(f)
	if err != nil {
		log.Fatal(err)
	}
}

func run(f flags) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	s, err := jobs.NewServer(jobs.Pretend, f.deadline, f.pool)
	if err != nil {
		return err
	}
	clients, err := net.Listen("tcp", f.addr)
	if err != nil {
		return err
	}
	operators, err := net.Listen("tcp", f.adminAddr)
	if err != nil {
		return err
	}
	saved, err := os.OpenFile(f.save, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	log.Printf("taking jobs at http://%s/jobs; watch them at http://%s/debug/pools", clients.Addr(), operators.Addr())
	return errors.Join(s.Serve(ctx, clients, operators, f.grace, saved), saved.Close())
}
