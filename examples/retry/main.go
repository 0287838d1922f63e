// Retry delivers messages over a flaky link, with exponential backoff and
// jitter, and sends a heartbeat on a cron schedule. No worker sleeps between attempts.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/robfig/cron/v3"
)

//go:generate go tool poolgen

const (
	firstBackoff = 100 * time.Millisecond
	maxAttempts  = 5
)

type attempt struct {
	message string
	retries int
}

type courier struct {
	pool *deliveries
	send func(ctx context.Context, message string) error
}

// deliver is the pool's handler. Its error, which means giving up, reaches OnError.
func (c *courier) deliver(ctx context.Context, a attempt) error {
	err := c.send(ctx, a.message)
	if err == nil {
		return nil
	}
	if a.retries+1 == maxAttempts {
		return fmt.Errorf("%s: giving up after %d attempts: %w", a.message, maxAttempts, err)
	}
	backoff := firstBackoff << a.retries
	if _, refusal := c.pool.Schedule(backoff/2+rand.N(backoff/2), attempt{a.message, a.retries + 1}); refusal != nil {
		return fmt.Errorf("%s: %w", a.message, errors.Join(err, refusal))
	}
	return nil
}

func start(send func(context.Context, string) error, heartbeat string, options ...func(*deliveriesConfig)) (*deliveries, error) {
	schedule, err := cron.ParseStandard(heartbeat)
	if err != nil {
		return nil, err
	}
	c := &courier{send: send}
	c.pool, err = newDeliveries(c, options...)
	if err != nil {
		return nil, err
	}
	_, err = c.pool.ScheduleOn(schedule, attempt{message: "heartbeat"})
	return c.pool, err
}

func flaky(_ context.Context, message string) error {
	if rand.N(2) == 0 {
		log.Print("lost ", message)
		return errors.New("the link is down")
	}
	log.Print("sent ", message)
	return nil
}

func main() {
	log.SetFlags(log.Lmicroseconds)
	pool, err := start(flaky, "@every 1s")
	for i := 1; i <= 5 && err == nil; i++ {
		err = pool.Execute(attempt{message: fmt.Sprint("message ", i)})
	}
	if err != nil {
		log.Fatal(err)
	}
	time.Sleep(3 * time.Second)
	for _, left := range pool.ShutdownNow() {
		log.Print("still pending: ", left.message)
	}
}
