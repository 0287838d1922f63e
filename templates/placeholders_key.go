//go:build key

package templates

// Key stands for the key function's result type.
type Key = int

func (*Pool) key(task Task) Key { return task }
