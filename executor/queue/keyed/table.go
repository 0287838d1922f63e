package keyed

import (
	"slices"

	"github.com/poolgen/poolgen/internal/sizes"
)

// hashed is a key's name with its hash.
type hashed[K comparable] struct {
	name K
	hash uint32
}

// table finds the live keys by name. A Go map would hash each name under the pool's lock, up to three times for
// a key that comes and goes, and would never shrink. Here the submitter hashes it once, and the keys carry their own links.
//
// It grows and shrinks by one chain at a time, which is linear hashing: the chains below len(chains)-half
// have been split by one more bit of the hash, and their other halves are at the end.
type table[T any, K comparable] struct {
	chains []*key[T, K]
	half   uint32 // the power of two for which half <= len(chains) < 2*half
	len    int
}

func (t *table[T, K]) init() { t.chains, t.half = make([]*key[T, K], 1), 1 }

func (t *table[T, K]) chain(hash uint32) **key[T, K] {
	i := hash & (2*t.half - 1)
	if i >= uint32(len(t.chains)) {
		i -= t.half
	}
	return &t.chains[i]
}

// find returns the key of a name, or nil.
func (t *table[T, K]) find(id *hashed[K]) *key[T, K] {
	k := *t.chain(id.hash)
	for k != nil && (k.id.hash != id.hash || k.id.name != id.name) {
		k = k.nextInChain
	}
	return k
}

func (t *table[T, K]) link(k *key[T, K]) {
	chain := t.chain(k.id.hash)
	k.nextInChain, *chain = *chain, k
}

func (t *table[T, K]) relink(k *key[T, K]) {
	for k != nil {
		next := k.nextInChain
		t.link(k)
		k = next
	}
}

// add keeps two chains for each key, so that most searches meet no other key.
func (t *table[T, K]) add(k *key[T, K]) {
	t.link(k)
	t.len++
	for len(t.chains) < 2*t.len {
		split := uint32(len(t.chains)) - t.half
		first := t.chains[split]
		t.chains[split] = nil
		t.chains = append(t.chains, nil)
		if uint32(len(t.chains)) == 2*t.half {
			t.half *= 2
		}
		t.relink(first)
	}
}

func (t *table[T, K]) remove(k *key[T, K]) {
	at := t.chain(k.id.hash)
	for *at != k {
		at = &(*at).nextInChain
	}
	*at, k.nextInChain = k.nextInChain, nil
	t.len--
	for len(t.chains) > 8*t.len+keptChains {
		t.dropLastChain()
	}
}

// keptChains lets the keys of a steady load come and go without the table following them. It is 32 kB.
const keptChains = 2 * sizes.Segment

func (t *table[T, K]) dropLastChain() {
	last := len(t.chains) - 1
	first := t.chains[last]
	t.chains[last], t.chains = nil, t.chains[:last]
	if uint32(last) < t.half {
		t.half /= 2
	}
	t.relink(first)
	if cap(t.chains) > 2*last {
		t.chains = slices.Clone(t.chains)
	}
}

// each calls visit for every key, and between after every chain. Only between may change the table,
// and if it does, a key may be missed or met twice.
func (t *table[T, K]) each(visit func(*key[T, K]), between func(chain int)) {
	for i := 0; i < len(t.chains); i++ { //nolint:intrange // between may change the length
		for k := t.chains[i]; k != nil; k = k.nextInChain {
			visit(k)
		}
		between(i)
	}
}
