package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
)

// layOut draws graphs with Graphviz, the only other program that the command ever runs.
func layOut(graphs []byte) ([]byte, error) {
	dot := exec.Command("dot", "-Tsvg")
	dot.Stdin = bytes.NewReader(graphs)
	svg, err := dot.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("drawing a DAG needs the program dot: install the package graphviz, or use -dump-format=text or dot")
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("dot failed: %w: %s", err, bytes.TrimSpace(exit.Stderr))
	}
	return svg, err
}
