package main

import (
	"context"
	"fmt"
)

//go:generate go tool poolgen

func square(n int) int { return n * n }

func main() {
	p, _ := NewSquarer()
	defer p.Close()
	fmt.Println(p.InvokeAny(context.Background(), []int{7}))
}
