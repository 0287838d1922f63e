// Bench measures poolgen's pools beside their peers. docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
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
	profile := flag.String("cpuprofile", "", "profile our side alone into this file")
	flag.Parse()
	filter := must(regexp.Compile(*only))
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}

	fmt.Printf("%s %s/%s, %d CPUs; medians of %d; ~ marks a peer that a short trial ruled out\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *rounds)
	fmt.Print(tableHeader)
	var results []result
	for i, text := range strings.Split(*procs, ",") {
		runtime.GOMAXPROCS(must(strconv.Atoi(text)))
		for _, r := range slices.Concat(executeRows(), resultRows(), timerRows(), costRows(), waysInRows(), untunedRows(), realRows()) {
			if !filter.MatchString(r.name) || i > 0 && !r.headline {
				continue
			}
			if i > 0 {
				r.target = min(r.target, 1)
			}
			if *profile != "" {
				r.peers = nil
			}
			result := r.measure(*rounds)
			fmt.Println(result)
			results = append(results, result)
		}
	}
	if results == nil {
		log.Panicf("no row matches %q", *only)
	}
	missed := len(slices.DeleteFunc(slices.Clone(results), result.met))
	fmt.Printf("\n%d of %d rows meet their targets.\n", len(results)-missed, len(results))
	if *chart != "" {
		check(os.WriteFile(*chart, drawChart(results), 0o666))
	}
}

// defaultProcs adds the machine's own size where that is larger.
func defaultProcs() string {
	if cpus := runtime.NumCPU(); cpus > 8 {
		return "2,1,8," + strconv.Itoa(cpus)
	}
	return "2,1,8"
}
