package isel

// Cover selects the counted graph that s holds.
func (s *Selector) Cover() { s.coverBlock(false) }
