package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// isDynamic reports whether an alloca moves the stack pointer.
func (b *Builder) isDynamic(alloca *ir.Inst) bool {
	return alloca.Block != 0 || b.f.Def(b.f.Args(alloca)[0]).Op != ir.ConstInt
}

// lowerStackByPages moves the stack pointer down to goal, and reads from each page on the way, so that it cannot
// pass the guard. It ends the current DAG and leaves another begun, in which it returns goal.
func (b *Builder) lowerStackByPages(goal dag.SDValue) dag.SDValue {
	const anotherPage = 0.25
	test, step, done := b.newBlock(), b.newBlock(), b.newBlock()
	probe := func(at dag.SDValue) { b.load(dag.I32, at, 0, naturalAccess(dag.I32)|dag.Volatile, false) }
	saved := b.export(goal)
	b.jump(test)

	b.begin(test)
	top := b.readRegister(dag.GetSP)
	probe(top)
	goal, _ = b.imported(b.Word, saved)
	b.branch(b.g.SetCC(b.g.Binary(dag.Sub, top, goal), b.g.Const(b.Word, ir.GuardSize), cond.UGT), step, done, anotherPage)

	b.begin(step)
	b.setStackPointer(b.offset(b.readRegister(dag.GetSP), -ir.GuardSize))
	b.jump(test)

	b.begin(done)
	goal, _ = b.imported(b.Word, saved)
	b.setStackPointer(goal)
	probe(goal)
	return goal
}
