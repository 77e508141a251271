package shuffle

// These take a shuffle apart into two, for a target that has no instruction for the whole.

// After returns the mask that finishes m from the result of first alone, if that has every lane that m needs.
func (m *Mask) After(first *Mask) (Mask, bool) {
	var place [2 * len(m.From)]int8 // plus 1
	for i := first.Lanes - 1; i >= 0; i-- {
		if from := first.From[i]; from >= 0 {
			place[from] = int8(i + 1)
		}
	}
	if !m.All(func(_, from int) bool { return place[from] != 0 }) {
		return *m, false
	}
	return m.Map(func(_, from int) int { return int(place[from]) - 1 }), true
}

// Before returns the masks that make the two operands from which last finishes m. last names no lane twice.
func (m *Mask) Before(last *Mask) (x, y Mask) {
	operands := [2]Mask{Unspecified(m.Lanes), Unspecified(m.Lanes)}
	for i, from := range m.From[:m.Lanes] {
		if from != Any {
			operands[last.SourceOf(i)].From[last.At(i)&(m.Lanes-1)] = from
		}
	}
	return operands[0], operands[1]
}

// BlendFirst returns the blend that has every lane that m needs, if no place is wanted from both operands.
func (m *Mask) BlendFirst() (Mask, bool) {
	blend := Unspecified(m.Lanes)
	ok := m.All(func(_, from int) bool {
		place := &blend.From[from&(m.Lanes-1)]
		free := *place == Any || int(*place) == from
		*place = int8(from)
		return free
	})
	return blend, ok
}

// BlendLast returns the blend that takes each lane from the same operand as m. A Zero counts as the first's.
func (m *Mask) BlendLast() Mask {
	return New(m.Lanes, func(i int) int { return [...]int{X: i, Y: i + m.Lanes, Zeros: i, None: Any}[m.SourceOf(i)] })
}

// UnitsFirst splits m into a shuffle that moves whole units of so many lanes, and then one of its
// result alone that stays within groups. It fails if a group needs more units than it has room for.
func (m *Mask) UnitsFirst(unit, group int) (units, within Mask, ok bool) {
	places, within := Unspecified(m.Lanes/unit), *m
	for start := 0; start < m.Lanes; start += group {
		first, end, isHome := start/unit, (start+group)/unit, true
		for _, from := range m.From[start : start+group] {
			isHome = isHome && (from < 0 || int(from)&^(group-1) == start)
		}
		for i := start; i < start+group; i++ {
			from, at := m.At(i), i/unit
			if from < 0 {
				continue
			} else if isHome {
				at = from / unit
			}
			if at = places.room(first, end, at, from/unit); at < 0 {
				return units, within, false
			}
			places.From[at], within.From[i] = int8(from/unit), int8(at*unit+from%unit)
		}
	}
	return places.Split(unit), within, true
}

// room returns a lane from first up to end that has a value already, or else one that is free, best the preferred one; or else -1.
func (m *Mask) room(first, end, preferred, value int) int {
	free := -1
	for i := first; i < end; i++ {
		if m.At(i) == value {
			return i
		} else if m.At(i) == Any && (free < 0 || i == preferred) {
			free = i
		}
	}
	return free
}

// UnitsLast is UnitsFirst in the other order, for a mask of one operand and no Zero.
func (m *Mask) UnitsLast(unit, group int) (within, units Mask, ok bool) {
	within, places := Unspecified(m.Lanes), Unspecified(m.Lanes/unit)
	for u := range places.Lanes {
		lanes, home := m.From[u*unit:][:unit], Any
		for _, from := range lanes {
			if home >= 0 && from >= 0 && int(from)/group != home/group {
				return within, units, false
			} else if home < 0 {
				home = int(from)
			}
		}
		if home < 0 {
			continue
		}
		for try := 0; places.From[u] == Any; try += unit {
			if try == group {
				return within, units, false
			}
			if at := home&^(unit-1) ^ try; merge(within.From[at:][:unit], lanes) {
				places.From[u] = int8(at / unit)
			}
		}
	}
	return within, places.Split(unit), true
}

// merge fills in lanes from others, unless they disagree.
func merge(lanes, others []int8) bool {
	for i, from := range others {
		if from != Any && lanes[i] != Any && lanes[i] != from {
			return false
		}
	}
	for i, from := range others {
		lanes[i] = max(lanes[i], from)
	}
	return true
}
