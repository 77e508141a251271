package arm

import (
	"slices"
	"strings"
)

// vectorOperand reads a hole whose modifier is one of those in asm_vector.rules.
func (p *parser) vectorOperand(modifier string) (int64, bool) {
	switch modifier {
	case "run":
		return p.run()
	case "alignment":
		if start := p.Rest; p.Accept(",") && p.Peek() != ':' {
			p.Rest = start
		}
		if !p.Accept(":") {
			return 0, true
		}
		k, ok := p.Constant()
		return k, ok && k > 0 && k&(k-1) == 0
	case "after":
		if p.Accept("!") {
			return number(sp), true
		} else if !p.Accept(",") {
			return number(pc), true
		}
		r, ok := p.core()
		return number(r), ok && r != sp && r != pc
	case "vector":
		first, count := p.doubles()
		return first | (count-1)<<5, count > 0
	}
	p.Accept("#")
	return p.Constant()
}

// doubles reads a D or a Q register, as a run of the former.
func (p *parser) doubles() (first, count int64) {
	name := p.Word()
	if n, ok := numbered(name, "d", 32); ok {
		return int64(n), 1
	} else if n, ok := numbered(name, "q", 16); ok {
		return int64(2 * n), 2
	}
	return 0, 0
}

// run reads up to four evenly spaced D registers in braces, perhaps each with the same lane.
func (p *parser) run() (int64, bool) {
	const unnamed, oneLane, allLanes = 0, 1 << 3, 2 << 3
	var list, lanes []int64
	for more := p.Accept("{"); more; more = p.Accept(",") {
		first, count := p.doubles()
		if count > 0 && p.Accept("-") {
			last, n := p.doubles()
			count = last + n - first
		}
		lane := int64(unnamed)
		if p.Accept("[") {
			if lane = allLanes; !p.Accept("]") {
				k, ok := p.Constant()
				if lane = oneLane | k; !ok || k < 0 || k > 7 || !p.Accept("]") {
					return 0, false
				}
			}
		}
		if lanes = append(lanes, lane); count <= 0 {
			return 0, false
		}
		for i := range count {
			list = append(list, first+i)
		}
	}
	if !p.Accept("}") || len(list) == 0 || len(list) > 4 || len(slices.Compact(lanes)) != 1 {
		return 0, false
	}
	step := int64(1)
	if len(list) > 1 && list[1] == list[0]+2 {
		step = 2
	}
	for i, r := range list {
		if r != list[0]+int64(i)*step {
			return 0, false
		}
	}
	return list[0] | int64(len(list))<<5 | (step-1)<<8 | lanes[0]<<9, true
}

// vaguerTypes returns a mnemonic with each less exact type: an instruction that takes "i32" or "32" may be given "u32".
func vaguerTypes(mnemonic string) (others []string) {
	stem, exact, _ := strings.Cut(mnemonic, ".")
	size := strings.TrimLeft(exact, "suifp")
	if size == "" || strings.Contains(size, ".") || mnemonic[0] != 'v' {
		return nil
	}
	if exact[0] == 's' || exact[0] == 'u' {
		others = append(others, stem+".i"+size)
	}
	if others = append(others, stem+"."+size); slices.Contains(strings.Fields("vand vbic veor vorr vorn vmvn vbsl vbit vbif vswp"), stem) {
		others = append(others, stem)
	}
	return others
}
