package main

import "fmt"

var garbage []byte

func main() {
	live := make([]byte, 180<<20)
	for i := 0; i < len(live); i += 4096 {
		live[i] = 42
	}
	for i := 0; i < 1000; i++ {
		garbage = make([]byte, 1<<20)
		for j := 0; j < len(garbage); j += 4096 {
			garbage[j] = 1
		}
	}
	fmt.Println(live[0])
}
