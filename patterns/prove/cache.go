package prove

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// cache remembers answers by the hash of their query. Its file has a line for each, and is only
// ever added to, so that several runs can share it. A line that is cut short is ignored.
type cache struct {
	mutex   sync.Mutex
	answers map[string]reply
	file    *os.File // or nil
}

// reply is an answer, with the steps that the solver was allowed.
type reply struct {
	answer answer
	steps  int
}

const cacheLine = "%s %d %d;"

// CacheFolder returns where the user's answers are kept.
func CacheFolder() (string, error) {
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "llc-go", "proofs"), err
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// openCache reads the answers that a version of Z3 gave. With no folder, they last only for this run.
func openCache(folder, version string) (*cache, error) {
	c := &cache{answers: map[string]reply{}}
	if folder == "" {
		return c, nil
	}
	path := filepath.Join(folder, "answers-"+hashOf(version))
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		c.file, err = os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666)
	}
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		var key string
		var r reply
		if _, err := fmt.Sscanf(line, cacheLine, &key, &r.answer, &r.steps); err == nil && r.answer <= unsat {
			c.answers[key] = r
		}
	}
	return c, err
}

// get returns what is known of a query. That the solver gave up counts only if it had as many steps.
func (c *cache) get(key string, steps int) (answer, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	r, known := c.answers[key]
	return r.answer, known && (r.answer != unknown || r.steps >= steps)
}

func (c *cache) put(key string, r reply) (err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.answers[key] = r; c.file != nil {
		_, err = fmt.Fprintf(c.file, cacheLine+"\n", key, r.answer, r.steps)
	}
	return err
}

func (c *cache) close() error {
	if c.file == nil {
		return nil
	}
	return c.file.Close()
}
