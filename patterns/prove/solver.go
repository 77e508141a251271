package prove

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strconv"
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

// grace is how long Z3 may overrun its time-out, which it does not heed in every phase, before it is killed.
const grace = time.Second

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
	if s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	}
}

// ask sends commands, and returns the lines that they print.
func (s *solver) ask(commands string) ([]string, error) {
	// Z3 may answer before it has read everything, so neither pipe may wait for the other.
	go func(in io.Writer) { _, _ = fmt.Fprintf(in, "%s\n(echo %q)\n", commands, endMark) }(s.in)
	var lines []string
	for {
		line, err := s.out.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("z3 stopped: %w", err)
		}
		if line = strings.TrimSpace(line); line == endMark {
			return lines, nil
		}
		lines = append(lines, line)
	}
}

// check decides a script. If it is satisfiable, check also returns the value of each shown term, with 1 for true.
func (s *solver) check(script string, shown []term, deadline time.Time) (answer, []uint64, error) {
	left := time.Until(deadline)
	if left < time.Millisecond {
		return unknown, nil, nil
	}
	process := s.process.Process
	watchdog := time.AfterFunc(left+grace, func() { _ = process.Kill() })
	result, model, err := s.decide(script, shown, left)
	if !watchdog.Stop() {
		s.stop()
		return unknown, nil, s.start()
	}
	return result, model, err
}

// strategy bit-blasts what has no quantifier. A plain check-sat after a push would use the far slower incremental core.
const strategy = `(then simplify propagate-values solve-eqs
	(cond has-quantifiers (then fpa2bv simplify smt)
		(then fpa2bv (using-params simplify :som true :pull_cheap_ite true :push_ite_bv false :local_ctx true :hoist_mul false :flat true)
			ackermannize_bv (cond is-qfbv (then max-bv-sharing bit-blast sat) smt))))`

func (s *solver) decide(script string, shown []term, limit time.Duration) (answer, []uint64, error) {
	lines, err := s.ask(fmt.Sprintf("(push)\n%s(check-sat-using (try-for %s %d))", script, strategy, limit.Milliseconds()))
	if err != nil {
		return unknown, nil, err
	}
	result, ok := map[string]answer{"unknown": unknown, "sat": sat, "unsat": unsat}[strings.Join(lines, "\n")]
	if !ok {
		return unknown, nil, fmt.Errorf("z3 says: %s", strings.Join(lines, "\n"))
	}
	var commands strings.Builder
	if result == sat {
		for _, t := range shown {
			fmt.Fprintf(&commands, "(eval %s :completion true)\n", t)
		}
	}
	if lines, err = s.ask(commands.String() + "(pop)"); err != nil {
		return unknown, nil, err
	}
	model := make([]uint64, len(lines))
	for i, line := range lines {
		if model[i], err = strconv.ParseUint(goSyntax.Replace(line), 0, 64); err != nil {
			return unknown, nil, fmt.Errorf("z3 says: %s", strings.Join(lines, "\n"))
		}
	}
	return result, model, nil
}

var goSyntax = strings.NewReplacer("#", "0", "true", "1", "false", "0")
