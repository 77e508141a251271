package prove

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os/exec"
	"strings"
	"time"
)

type answer uint8

const (
	unknown answer = iota
	sat
	unsat
)

// solver is a Z3 process that reads SMT-LIB from a pipe.
type solver struct {
	path    string
	process *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
}

// Z3 counts its steps, so that an answer does not depend on how busy the machine is. It does not
// heed the limit in every phase, and is killed if it takes far longer than its steps should.
const (
	patience        = time.Minute
	patiencePerStep = 20 * time.Microsecond
)

var errTooSlow = errors.New("z3 was killed")

const endMark = "end of answer"

func (s *solver) start() (err error) {
	s.process = exec.Command(s.path, "-in", "-smt2")
	if s.in, err = s.process.StdinPipe(); err != nil {
		return err
	}
	out, err := s.process.StdoutPipe()
	if err != nil {
		return err
	}
	s.out = bufio.NewReader(out)
	return s.process.Start()
}

// stop ignores errors, which only say that the process was killed or had ended.
func (s *solver) stop() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
	s.process = nil
}

// ask sends commands, and returns what they print.
func (s *solver) ask(commands string) (string, error) {
	// Z3 may answer before it has read everything, so neither pipe may wait for the other.
	go func(in io.Writer) { _, _ = fmt.Fprintf(in, "%s\n(echo %q)\n", commands, endMark) }(s.in)
	var text string
	for {
		line, err := s.out.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("z3 stopped: %w", err)
		} else if strings.Contains(line, endMark) {
			return strings.TrimSpace(text), nil
		}
		text += line
	}
}

// check decides a query in some number of steps. If it is satisfiable, check also returns the value of what it shows.
func (s *solver) check(q query, steps int) (answer, *big.Int, error) {
	if s.process == nil {
		if err := s.start(); err != nil {
			return unknown, nil, err
		}
	}
	process := s.process.Process
	watchdog := time.AfterFunc(patience+time.Duration(steps)*patiencePerStep, func() { _ = process.Kill() })
	result, model, err := s.decide(q, steps)
	if !watchdog.Stop() {
		s.stop()
		return unknown, nil, errTooSlow
	}
	return result, model, err
}

func (s *solver) decide(q query, steps int) (answer, *big.Int, error) {
	text, err := s.ask(fmt.Sprintf("(push)\n%s(set-option :rlimit %d)(check-sat-using %s)(set-option :rlimit 0)", q.script, steps, q.tactic))
	if err != nil {
		return unknown, nil, err
	}
	result, ok := map[string]answer{"unknown": unknown, "sat": sat, "unsat": unsat}[text]
	if !ok && !strings.Contains(text, "resource limit") && !strings.Contains(text, "canceled") {
		return unknown, nil, fmt.Errorf("z3 says: %s", text)
	}
	if result != sat || q.shown == "" {
		_, err = s.ask("(pop)")
		return result, nil, err
	}
	if text, err = s.ask("(eval " + q.shown + " :completion true)(pop)"); err != nil {
		return unknown, nil, err
	}
	model, ok := new(big.Int).SetString(strings.Replace(text, "#", "0", 1), 0)
	if !ok {
		return unknown, nil, fmt.Errorf("z3 says: %.200s", text)
	}
	return sat, model, nil
}
