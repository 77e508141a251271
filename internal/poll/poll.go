// Package poll lets a long pass ask now and then whether it should go on.
// The answer no is a panic, so a pass needs no path of its own for being abandoned.
package poll

// Counter counts the steps of passes. The zero value never asks.
type Counter struct {
	Ask   func() // it may panic, to abandon the work
	steps uint32
}

// interval makes asking free, as a share of the steps between, which take well under a millisecond in all.
const interval = 1 << 10

// Step counts a small piece of work, such as that on one instruction.
func (c *Counter) Step() {
	if c.steps++; c.steps%interval == 0 {
		c.Now()
	}
}

// Now asks at once.
func (c *Counter) Now() {
	if c.Ask != nil {
		c.Ask()
	}
}
