package shuffle

// Operands is what an instruction must be given as its two operands. None is for one that does not matter.
type Operands [2]Source

// Match reports whether the mask is what an instruction does whose lane i comes from shape(i), if that is given
// the right operands. So a shape is also found with its operands exchanged, with one twice, or with zeros.
func (m *Mask) Match(shape func(i int) int) (Operands, bool) {
	operands := Operands{None, None}
	for i, from := range m.From[:m.Lanes] {
		if from == Any {
			continue
		}
		want, source, operand := shape(i), m.SourceOf(i), &operands[0]
		if want >= m.Lanes {
			operand = &operands[1]
		}
		if from != Zero && (int(from)^want)&(m.Lanes-1) != 0 || *operand != None && *operand != source {
			return operands, false
		}
		*operand = source
	}
	return operands, true
}

// IsIdentity reports whether the result may be the first operand.
func (m *Mask) IsIdentity() bool {
	return m.All(func(i, from int) bool { return from == i }) && !m.Uses(Zeros)
}

// IsBlend reports whether no lane changes its place.
func (m *Mask) IsBlend() bool { return m.StaysIn(1) }

// Splat returns the one lane that all come from, if there is one.
func (m *Mask) Splat() (lane int, ok bool) {
	lane = m.At(max(m.First(), 0))
	return lane, lane >= 0 && m.All(func(_, from int) bool { return from == lane }) && !m.Uses(Zeros)
}

// Zip matches the operands' lanes in turn, from their lower halves if half is 0, or their upper ones if it is 1.
func (m *Mask) Zip(half int) (Operands, bool) {
	return m.Match(func(i int) int { return i/2 + half*m.Lanes/2 + i&1*m.Lanes })
}

// Unzip matches the even lanes of one operand and then of the other, or if odd is 1 the odd lanes.
func (m *Mask) Unzip(odd int) (Operands, bool) {
	return m.Match(func(i int) int { return 2*i + odd })
}

// Transpose matches the operands' even lanes in turn, or if odd is 1 their odd lanes.
func (m *Mask) Transpose(odd int) (Operands, bool) {
	return m.Match(func(i int) int { return i&^1 + odd + i&1*m.Lanes })
}

// Reverse matches the lanes of one operand, reversed within each group of that many.
func (m *Mask) Reverse(group int) (Operands, bool) {
	return m.Match(func(i int) int { return i ^ (group - 1) })
}

// Window matches consecutive lanes that start within one operand, and run on into the other.
func (m *Mask) Window() (start int, operands Operands, ok bool) {
	first := max(m.First(), 0)
	start = (m.At(first) - first) & (m.Lanes - 1)
	operands, ok = m.Match(func(i int) int { return i + start })
	return start, operands, ok
}

// Shift matches the first operand with each group of lanes shifted down by so many, or up if that is negative, and filled with zeros.
func (m *Mask) Shift(group int) (down int, ok bool) {
	first := max(m.First(), 0)
	down = m.At(first) - first
	for i, from := range m.From[:m.Lanes] {
		want := Zero
		if at := i&(group-1) + down; at >= 0 && at < group {
			want = i + down
		}
		if from != Any && int(from) != want {
			return 0, false
		}
	}
	return down, true
}
