// Bench measures poolgen's pools beside their peers. docs/performance.md has the method.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
)

func main() {
	only := flag.String("row", "", "run only the rows that match this regular expression")
	procs := flag.String("procs", defaultProcs(), "the GOMAXPROCS values; targets apply to the first")
	rounds := flag.Int("rounds", 7, "measurements of each contender")
	chart := flag.String("chart", "", "draw the headline rows in this SVG file")
	profile := flag.String("cpuprofile", "", "profile our side of one row into this file")
	child := flag.String("child", "", "measure the one row of this name, and print JSON")
	shrink := flag.Int("shrink", 1, "divide each row's size by this, to try it quickly")
	flag.Parse()
	if *rounds < 1 || *shrink < 1 {
		log.Fatal("-rounds and -shrink must be at least 1")
	}
	if *child != "" {
		measureHere(*child, *rounds, *shrink, *profile)
		return
	}
	filter := must(regexp.Compile(*only))
	hasRows := slices.ContainsFunc(rows(), func(r row) bool { return filter.MatchString(r.name) })
	hasServer := filter.MatchString(serverTableName)
	if !hasRows && !hasServer {
		log.Panicf("no row matches %q", *only)
	}

	fmt.Printf("%s %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	allProcs := strings.Split(*procs, ",")
	if hasRows {
		printRows(filter, allProcs, *rounds, *chart)
	}
	if hasServer {
		// The rows ran in processes of their own, so this one is still fresh.
		runtime.GOMAXPROCS(must(strconv.Atoi(allProcs[0])))
		printServerTable(os.Stdout, *rounds, *shrink)
	}
}

func printRows(filter *regexp.Regexp, procs []string, rounds int, chart string) {
	fmt.Printf("\nMedians of %d; CPU and p99 are in ns, and CPU is per task; ~ marks a peer that a short trial ruled out\n\n", rounds)
	fmt.Print(tableHeader)
	var results []result
	for i, text := range procs {
		for _, r := range rows() {
			if !filter.MatchString(r.name) || i > 0 && !r.headline {
				continue
			}
			if i > 0 {
				r.target = min(r.target, 1)
			}
			// A process each, because one row's goroutines would slow the collector for all later rows.
			cmd := exec.Command(must(os.Executable()), append(os.Args[1:], "-child", r.name)...)
			cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS="+text), os.Stderr
			result := result{row: r, procs: must(strconv.Atoi(text))}
			check(json.Unmarshal(must(cmd.Output()), &result.measurement))
			fmt.Println(result)
			results = append(results, result)
		}
	}
	missed := len(slices.DeleteFunc(slices.Clone(results), result.met))
	fmt.Printf("\n%d of %d rows meet their targets.\n", len(results)-missed, len(results))
	if chart != "" {
		check(os.WriteFile(chart, drawChart(results), 0o666))
	}
}

// rows lists the loads of a service first, then the floods, and then what speed must not cost.
func rows() []row {
	return slices.Concat(
		callRows(), queueRows(), groupRows(), keyRows(), flowRows(),
		floodRows(), readyMadeRows(), resultRows(), timerRows(), shapeRows(), realRows(),
		allocationRows(), costRows(), keyCostRows(), stallRows(),
	)
}

func measureHere(name string, rounds, shrink int, profile string) {
	all := rows()
	index := slices.IndexFunc(all, func(r row) bool { return r.name == name })
	if index < 0 {
		log.Fatalf("no row is named %q", name)
	}
	r := all[index].shrunk(shrink)
	if profile != "" {
		r.peers = nil
		check(pprof.StartCPUProfile(must(os.Create(profile))))
		defer pprof.StopCPUProfile()
	}
	check(json.NewEncoder(os.Stdout).Encode(r.measure(rounds)))
}

// defaultProcs adds the machine's own size where that is larger.
func defaultProcs() string {
	cpus := runtime.NumCPU()
	if cpus > 8 {
		return "2,1,8," + strconv.Itoa(cpus)
	}
	return "2,1,8"
}
