// Package tour has two generated pools, and an example of each thing that they do.
package tour

import (
	"cmp"
	"fmt"
	"strconv"
)

//go:generate go tool poolgen

func parse(text string) (int, error) { return strconv.Atoi(text) }

// Alert is a task with a priority.
type Alert struct {
	Severity int
	Text     string
	Hold     <-chan struct{} // if set, the pager waits for it
}

func page(a Alert) {
	if a.Hold != nil {
		<-a.Hold
	}
	fmt.Println(a.Text)
}

func bySeverity(a, b Alert) int { return cmp.Compare(b.Severity, a.Severity) }
