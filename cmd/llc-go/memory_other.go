//go:build !linux

package main

import "os"

func readInput(path string) ([]byte, error) { return os.ReadFile(path) }

func useHugePages() {}
