package combine

import "github.com/llc-go/llc-go/dag"

// maxStores is how many stores a load looks back over.
const maxStores = 4

// storedValue returns what the load v reads, if a recent store wrote all of it; or else 0.
// No rule can say this, since patterns do not follow chains.
func (c *Combiner) storedValue(v dag.SDValue) dag.SDValue {
	g := c.graph
	load := g.At(v)
	store := g.At(load.Chain)
	if !store.Op.IsStore() || load.Imm&dag.Volatile != 0 {
		return 0
	}
	address, size := load.Address(), accessBytes(load.Op, load.Type)
	for range maxStores {
		if !store.Op.IsStore() || store.Imm&dag.Volatile != 0 {
			break
		}
		offset, related := g.Distance(store.Address(), address)
		if !related {
			break
		}
		if offset > -size && offset < accessBytes(store.Op, g.TypeOf(store.Args[0])) {
			return c.extract(*load, *store, offset)
		}
		store = g.At(store.Chain)
	}
	return 0
}

func accessBytes(op dag.Op, t dag.Type) int64 { return int64(op.MemoryBits(t)+7) / 8 }

// extract returns what a load reads at an offset from the address of a store, or 0. Memory is little-endian.
func (c *Combiner) extract(load, store dag.SDNode, offset int64) dag.SDValue {
	g, v := c.graph, store.Args[0]
	from := g.TypeOf(v)
	read, written := load.Op.MemoryBits(load.Type), store.Op.MemoryBits(from)
	whole := offset == 0 && read == written && load.Op == dag.Load && store.Op == dag.Store
	switch {
	case from.IsVector() != load.Type.IsVector():
		return 0
	case whole && (from == load.Type || from.IsFloat() || load.Type.IsFloat() || from.IsVector()):
		return c.Rewrite(g.Unary(dag.Bitcast, load.Type, v))
	case from > dag.I64, load.Type > dag.I64, read%8 != 0, written%8 != 0, offset < 0, int(offset)*8+read > written:
		return 0
	}
	with := func(op dag.Op, k int64) {
		if w := g.WithConst(op, v, k); w != v {
			v = c.Rewrite(w)
		}
	}
	with(dag.Srl, offset*8)
	v = g.Unary(dag.AnyExt, load.Type, v)
	if spare := int64(load.Type.Bits() - read); load.Op >= dag.SLoad8 {
		with(dag.Shl, spare)
		with(dag.Sra, spare)
	} else {
		with(dag.And, int64(dag.LowMask(read)))
	}
	return v
}
