package main

// starter starts a pool of either side.
type starter func(s shape, do func(id int)) (submit func(id int), drain func())

func ourPool(s shape, do func(int)) (func(int), func()) {
	p := must(newIndirectPool(do, s.workers, s.queue))
	return func(id int) { check(p.Execute(id)) }, func() { check(p.Close()) }
}

func theirPool(s shape, do func(int)) (func(int), func()) {
	tasks, drain := channelPool(s.workers, s.queue, do)
	return func(id int) { tasks <- id }, drain
}

// againstChannel runs one load on our typed pool and on the channel pool.
func againstChannel(r row, load func(start starter, n int) reading) row {
	r.ours = func(n int) reading { return load(ourPool, n) }
	r.peers = []contender{{"channel", func(n int) reading { return load(theirPool, n) }}}
	return r
}
