// Jetstream spreads work over processes: each replica pulls from a NATS
// JetStream stream into a generated pool. It runs an embedded server on
// loopback, two replicas and a hundred jobs.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func startServer(dir string, port int) (*server.Server, error) {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: dir, NoSigs: true})
	if err != nil {
		return nil, err
	}
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		return nil, errors.New("the server did not start")
	}
	return s, nil
}

func connect(ctx context.Context, url string, ackWait time.Duration) (jetstream.JetStream, jetstream.Consumer, error) {
	// By default a connection closes for good after its server has been away for two minutes.
	conn, err := nats.Connect(url, nats.MaxReconnects(-1))
	if err != nil {
		return nil, nil, err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, nil, err
	}
	consumer, err := setUp(ctx, js, ackWait)
	return js, consumer, err
}

func publish(ctx context.Context, js jetstream.JetStream, jobs int) (err error) {
	for id := 0; id < jobs && err == nil; id++ {
		_, err = js.Publish(ctx, subject, []byte(strconv.Itoa(id)))
	}
	return err
}

func demonstrate(dir string) error {
	s, err := startServer(dir, server.RANDOM_PORT)
	if err != nil {
		return err
	}
	defer s.Shutdown()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	js, consumer, err := connect(ctx, s.ClientURL(), 30*time.Second)
	if err != nil {
		return err
	}
	defer js.Conn().Close()

	var wg sync.WaitGroup
	errs := make([]error, 2)
	for i := range errs {
		r := &replica{retryDelay: time.Second, work: func(_ context.Context, data []byte) error {
			time.Sleep(20 * time.Millisecond)
			fmt.Printf("replica %d did job %s\n", i, data)
			return nil
		}}
		wg.Go(func() { _, errs[i] = r.run(ctx, consumer, time.Second) })
	}
	err = publish(ctx, js, 100)
	wg.Wait()
	return errors.Join(append(errs, err)...)
}

func main() {
	dir, err := os.MkdirTemp("", "jetstream")
	if err == nil {
		err = errors.Join(demonstrate(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}
