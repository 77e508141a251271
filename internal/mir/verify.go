package mir

import (
	"errors"
	"fmt"

	"github.com/llc-go/llc-go/internal/cfg"
)

// Verify checks the invariants that this package states. With ssa, each virtual
// register has one definition, which dominates its uses, and only reserved
// physical registers appear. Without, no virtual register or block parameter is left.
func (f *Func) Verify(ssa bool) error {
	v := verifier{Func: f, ssa: ssa}
	if err := v.structure(); err != nil {
		return err
	}
	if ssa {
		return v.dominance()
	}
	return nil
}

type verifier struct {
	*Func
	ssa     bool
	exists  []bool    // for each block, whether it is in Order
	seenBy  []BlockID // for each block, 1 + the last block seen to lead to it
	argUsed []bool    // for each element of Regs, whether an edge owns it
}

func (v *verifier) structure() error {
	if len(v.Order) == 0 || v.Order[0] != 0 {
		return errors.New("the entry block is not first in order")
	}
	v.exists, v.seenBy = make([]bool, len(v.Blocks)), make([]BlockID, len(v.Blocks))
	v.argUsed = make([]bool, len(v.Regs))
	for _, b := range v.Order {
		if b < 0 || int(b) >= len(v.Blocks) || v.exists[b] {
			return fmt.Errorf("b%d: does not exist, or is in order twice", b)
		}
		v.exists[b] = true
	}
	for _, b := range v.Order {
		for _, check := range [...]func(BlockID) error{v.instructions, v.exit, v.edges} {
			if err := check(b); err != nil {
				return fmt.Errorf("b%d: %w", b, err)
			}
		}
	}
	return nil
}

func (v *verifier) instructions(b BlockID) error {
	prev, haveFlags := InstID(0), false
	for id := v.Blocks[b].First; id != 0; prev, id = id, v.Insts[id].Next {
		in := &v.Insts[id]
		if in.Prev != prev || in.Block != b {
			return fmt.Errorf("instruction %d is not linked to its block or its neighbour", id)
		}
		if in.Op == OpNone || int(in.Op) >= len(v.Target.Descs) {
			return fmt.Errorf("instruction %d has the unknown opcode %d", id, in.Op)
		}
		if err := v.instruction(in, haveFlags); err != nil {
			return fmt.Errorf("%s: %w", v.InstString(id), err)
		}
		haveFlags = in.Is(WritesFlags) || haveFlags && !in.Is(IsCall)
	}
	if v.Blocks[b].Last != prev {
		return errors.New("its last instruction is not the end of its list")
	}
	return nil
}

func (v *verifier) instruction(in *Inst, haveFlags bool) error {
	switch {
	case in.Is(Terminator) && in.Next != 0:
		return errors.New("a terminator inside a block")
	case in.Op == OpEntry && in.Block == 0 && v.ssa && in.Prev != 0:
		return errors.New("not the function's first instruction")
	case (in.Is(ReadsFlags) || in.Pred != 0) && !haveFlags:
		return errors.New("reads flags that its block has not set")
	case in.Pred != 0 && v.ssa:
		return errors.New("predicated before allocation")
	}
	ops := v.Ops(in)
	var fixed Units
	for i, op := range ops {
		if err := v.operand(ops, i); err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
		if in.Is(Remat) && v.ssa && (op.Role.IsDef() != (i == 0) || i > 0 && (op.Reg.IsVirtual() || op.Index.IsVirtual())) {
			return errors.New("a Remat needs one def and no virtual uses")
		}
		if op.Role == DefFixed {
			if fixed&v.Target.Regs[op.With].Units != 0 {
				return errors.New("two defs are fixed to one register")
			}
			fixed |= v.Target.Regs[op.With].Units
		}
	}
	switch in.Op {
	case OpCopy:
		return v.copy(ops)
	case OpJoin:
		return v.join(ops)
	}
	return nil
}

func (v *verifier) copy(ops []Operand) error {
	if len(ops) < 2 || !v.ssa && len(ops) < 3 || !ops[0].Role.IsDef() || ops[1].Role.IsDef() || ops[1].Reg == NoReg {
		return errors.New("a copy needs a def, a use and, after allocation, a class")
	}
	if ops[0].Reg.IsVirtual() && ops[1].Reg.IsVirtual() && v.class(ops[0].Reg).Bank != v.class(ops[1].Reg).Bank {
		return errors.New("copies between banks")
	}
	return nil
}

func (v *verifier) class(r Reg) *Class { return &v.Target.Classes[v.ClassOf(r)] }

func (v *verifier) operand(ops []Operand, i int) error {
	op := ops[i]
	for _, r := range [...]Reg{op.Reg, op.Index} {
		if err := v.register(r); err != nil {
			return err
		}
	}
	hasIndex := op.Kind == KindAddress || op.Kind == KindShifted
	switch {
	case op.Index != NoReg && !hasIndex, op.Reg != NoReg && !hasIndex && op.Kind != KindReg:
		return errors.New("its kind has no such register")
	case op.Role.IsDef() && (op.Kind != KindReg || i > 0 && !ops[i-1].Role.IsDef()):
		return errors.New("a def must be a register, and come before the uses")
	case (op.Role == UseFixed || op.Role == DefFixed) && (op.With == 0 || int(op.With) >= len(v.Target.Regs)):
		return errors.New("fixed to no register")
	case (op.Role == UseTied || op.Role == UseHinted) && (int(op.With) >= len(ops) || !ops[op.With].Role.IsDef()):
		return errors.New("tied to no def")
	case op.Role == UseTied && !op.Reg.IsVirtual() && op.Reg != ops[op.With].Reg:
		return errors.New("not in the register of its def")
	case (op.Role == UseFixed || op.Role == DefFixed) && op.Reg != NoReg && !op.Reg.IsVirtual() && op.Reg != Reg(op.With):
		return errors.New("not in its fixed register")
	case op.Role == UseTied && op.Reg.IsVirtual() && ops[op.With].Reg.IsVirtual() &&
		v.class(op.Reg).Bank != v.class(ops[op.With].Reg).Bank:
		return errors.New("tied to a def of another bank")
	case op.Ref.Kind() == RefSlot && op.Ref.Index() >= len(v.Frame.Slots),
		op.Ref.Kind() == RefLiteral && op.Ref.Index() >= len(v.Literals),
		op.Ref.Kind() == RefTable && op.Ref.Index() >= len(v.Tables):
		return errors.New("refers to nothing")
	}
	return nil
}

func (v *verifier) register(r Reg) error {
	switch {
	case r == NoReg:
	case r.IsVirtual() && !v.ssa:
		return fmt.Errorf("%s is not allocated", v.RegName(r))
	case r.IsVirtual():
		if int(r-FirstVirtual) >= len(v.Classes) {
			return fmt.Errorf("%s does not exist", v.RegName(r))
		}
	case int(r) >= len(v.Target.Regs):
		return fmt.Errorf("%s does not exist", v.RegName(r))
	case v.ssa && v.Target.Regs[r].Units&v.Reserved == 0:
		return fmt.Errorf("%s is neither virtual nor reserved", v.RegName(r))
	}
	return nil
}

// exit checks that b's terminator agrees with its successors.
func (v *verifier) exit(b BlockID) error {
	succs, id := len(v.Succs(b)), v.Terminator(b)
	if id == 0 {
		if succs > 1 {
			return fmt.Errorf("%d successors and no terminator", succs)
		}
		return nil
	}
	if v.Insts[id].Is(IsReturn) && succs > 0 {
		return errors.New("a return with a successor")
	}
	if succs == 1 {
		return errors.New("a terminator with one successor")
	}
	for _, op := range v.Ops(&v.Insts[id]) {
		if op.Kind == KindCond && succs != 2 || op.Kind == KindSucc && op.Imm >= int64(succs) {
			return fmt.Errorf("%s has %d successors", v.InstString(id), succs)
		}
		if op.Ref.Kind() != RefTable {
			continue
		}
		table := v.Tables[op.Ref.Index()]
		for _, c := range v.Cases[table.Start : table.Start+table.Len] {
			if c < 0 || int(c) >= succs {
				return fmt.Errorf("its table names successor %d of %d", c, succs)
			}
		}
	}
	return nil
}

func (v *verifier) edges(b BlockID) error {
	for _, p := range v.RegsIn(v.Blocks[b].Params) {
		if b == 0 || !p.IsVirtual() || v.register(p) != nil {
			return fmt.Errorf("cannot have the parameter %s", v.RegName(p))
		}
	}
	for _, e := range v.Succs(b) {
		switch {
		case e.To <= 0 || int(e.To) >= len(v.Blocks) || !v.exists[e.To]:
			return fmt.Errorf("leads to b%d, which is the entry or not in order", e.To)
		case v.seenBy[e.To] == b+1:
			return fmt.Errorf("two edges lead to b%d", e.To)
		case e.Args.Len != v.Blocks[e.To].Params.Len:
			return fmt.Errorf("passes %d arguments to b%d, which takes %d", e.Args.Len, e.To, v.Blocks[e.To].Params.Len)
		}
		v.seenBy[e.To] = b + 1
		if err := v.arguments(e); err != nil {
			return fmt.Errorf("edge to b%d: %w", e.To, err)
		}
	}
	return nil
}

func (v *verifier) arguments(e Edge) error {
	params := v.RegsIn(v.Blocks[e.To].Params)
	for i, arg := range v.RegsIn(e.Args) {
		if v.argUsed[int(e.Args.Start)+i] {
			return errors.New("shares its arguments with another")
		}
		v.argUsed[int(e.Args.Start)+i] = true
		if arg == NoReg {
			continue
		}
		if !arg.IsVirtual() || !params[i].IsVirtual() || v.register(arg) != nil || v.register(params[i]) != nil {
			return fmt.Errorf("cannot pass %s to %s", v.RegName(arg), v.RegName(params[i]))
		}
		if from, to := v.class(arg), v.class(params[i]); from.Bank != to.Bank || from.Size < to.Size {
			return fmt.Errorf("cannot pass %s to %s", v.typedName(arg), v.typedName(params[i]))
		}
	}
	return nil
}

// site is a place in the function. Parameters are at index 1, and the zero site is nowhere.
type site struct {
	block BlockID
	index int32
}

const terminatorSite = 1 << 30 // what a terminator defines is defined after every use

func (v *verifier) definitions() ([]site, error) {
	defs := make([]site, len(v.Classes))
	twice := NoReg
	define := func(r Reg, at site) {
		if defs[r-FirstVirtual].index != 0 {
			twice = r
		}
		defs[r-FirstVirtual] = at
	}
	for _, b := range v.Order {
		at := site{b, 1}
		for _, p := range v.RegsIn(v.Blocks[b].Params) {
			define(p, at)
		}
		for id := v.Blocks[b].First; id != 0; id = v.Insts[id].Next {
			if at.index++; v.Insts[id].Is(Terminator) {
				at.index = terminatorSite
			}
			for _, op := range v.Ops(&v.Insts[id]) {
				if op.Role.IsDef() && op.Reg.IsVirtual() {
					define(op.Reg, at)
				}
			}
		}
		if twice != NoReg {
			return nil, fmt.Errorf("b%d: %s is defined twice", b, v.RegName(twice))
		}
	}
	return defs, nil
}

func (v *verifier) dominance() error {
	defs, err := v.definitions()
	if err != nil {
		return err
	}
	var g cfg.Graph
	g.Reset(len(v.Blocks))
	for _, b := range v.Order {
		for _, e := range v.Succs(b) {
			g.AddEdge(int32(b), int32(e.To))
		}
	}
	g.Finish()
	g.Dominators()
	available := func(r Reg, at site) bool {
		if !r.IsVirtual() {
			return true
		}
		def := defs[r-FirstVirtual]
		if def.index == 0 || def.index == terminatorSite {
			return false
		}
		return g.Dominates(int32(def.block), int32(at.block)) && (def.block != at.block || def.index < at.index)
	}
	for _, b := range v.Order {
		at := site{b, 2}
		for id := v.Blocks[b].First; id != 0; id, at.index = v.Insts[id].Next, at.index+1 {
			for i, op := range v.Ops(&v.Insts[id]) {
				if !op.Role.IsDef() && !available(op.Reg, at) || !available(op.Index, at) {
					return fmt.Errorf("b%d: %s: no definition dominates operand %d", b, v.InstString(id), i)
				}
			}
		}
		for _, e := range v.Succs(b) {
			for _, arg := range v.RegsIn(e.Args) {
				if !available(arg, at) {
					return fmt.Errorf("b%d: edge to b%d: no definition dominates %s", b, e.To, v.RegName(arg))
				}
			}
		}
	}
	return nil
}
