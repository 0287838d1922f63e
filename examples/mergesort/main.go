// Mergesort sorts the lines of its input. Each task hands half of its work to the pool that
// it runs on and waits for the result, which Join makes safe on any number of workers.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

// Fewer lines than this are not worth a task.
const smallest = 256

func mergeSort(ctx context.Context, p pools.Pool, lines []string) ([]string, error) {
	if len(lines) <= smallest {
		return slices.Sorted(slices.Values(lines)), nil
	}
	half := len(lines) / 2
	future, err := pools.Call(ctx, p, func(ctx context.Context) ([]string, error) { return mergeSort(ctx, p, lines[:half]) })
	if err != nil {
		return nil, err
	}
	right, err := mergeSort(ctx, p, lines[half:])
	if err != nil {
		return nil, err
	}
	left, err := future.Join(ctx) // Get would wait for ever if every worker were waiting here.
	if err != nil {
		return nil, err
	}
	return merge(left, right), nil
}

func merge(left, right []string) []string {
	merged := make([]string, 0, len(left)+len(right))
	for len(left) > 0 && len(right) > 0 {
		if right[0] < left[0] {
			merged, right = append(merged, right[0]), right[1:]
		} else {
			merged, left = append(merged, left[0]), left[1:]
		}
	}
	return append(append(merged, left...), right...)
}

func sortLines(ctx context.Context, lines []string, workers int) ([]string, error) {
	// On a full pool a task sorts both halves itself, instead of failing or waiting for room.
	p, err := pools.NewFixedPool(workers, 16, func(c *pools.FixedPoolConfig) { c.WhenFull = executor.CallerRuns })
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return pools.Do(ctx, p, func(ctx context.Context) ([]string, error) { return mergeSort(ctx, p, lines) })
}

func main() {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	sorted, err := sortLines(context.Background(), lines, 8)
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range sorted {
		fmt.Println(line)
	}
}
