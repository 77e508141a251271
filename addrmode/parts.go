package addrmode

// PartNearest returns, for a reach that several encodings share, the name and the reach of the one nearest to an offset.
func (r Reach) PartNearest(offset int64) (name string, part Reach, ok bool) {
	switch {
	case r != ReachThumb2:
		return "", r, false
	case offset < 0:
		return "imm8", reachImm8, true
	}
	return "imm12", reachImm12, true
}
