// Spends its time in `planted`, and its memory in `hoard`.
package main

import "fmt"

var kept [][]byte

//go:noinline
func planted() (sum int) {
	for round := 0; round < 400_000_000; round++ {
		sum += round % 7
	}
	return
}

//go:noinline
func hoard() {
	for block := 0; block < 2000; block++ {
		kept = append(kept, make([]byte, 4096))
	}
}

func main() {
	hoard()
	fmt.Println("ready", planted())
}
