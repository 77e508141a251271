package irread

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// Call is what a reader has gathered of a call whose arguments are on the stack.
type Call struct {
	Site      ir.CallSite
	Written   ir.Type    // the type of the function; or, if it is not variadic, of the result
	Callee    ir.Value   // of an ir.Call
	Known     *Intrinsic // of an ir.CallIntrinsic
	FirstAttr int        // where those of the arguments start in the function's ArgAttrs
	ArgTypes  []ir.Type
	Elements  []ir.Type // for each argument, its elementtype, or else what a typed pointer points to, or else Void
}

// FinishCall completes a call of a value, of an intrinsic or of inline assembly, as in.Op says.
func (b *Builder) FinishCall(in *ir.Inst, c *Call) {
	f, site := &b.F, &c.Site
	if in.Op != ir.Call {
		if in.Op == ir.CallAsm {
			f.Asms[in.Imm].Elements = slices.Clone(c.Elements)
		} else if c.Known == &targetIntrinsic {
			in.Align = b.elementAlign(c.Elements)
		}
		if c.Known != nil {
			b.normaliseArguments(in, c, f.ArgAttrs[c.FirstAttr:])
		}
		f.ArgAttrs = f.ArgAttrs[:c.FirstAttr]
		return
	}
	site.Params, site.Fixed = Span(c.FirstAttr, len(f.ArgAttrs)), int32(len(b.Operands))
	if c.Written.Kind() == ir.KindFunc {
		site.Variadic, site.Fixed = b.Types.Variadic(c.Written), int32(b.Types.Len(c.Written)-1)
	}
	if c.Callee.IsConst() && f.Def(c.Callee).Op == ir.GlobalAddr {
		b.mergeCallee(site, in.Type, c.ArgTypes, f.Module.Globals[f.Def(c.Callee).Imm].Sig)
	}
	in.Imm = int64(len(f.Calls))
	f.Calls = append(f.Calls, *site)
	b.Operands = append(b.Operands, c.Callee)
}

// mergeCallee adds the attributes of a function that is called directly.
func (b *Builder) mergeCallee(site *ir.CallSite, result ir.Type, argTypes []ir.Type, sig *ir.Signature) {
	if sig == nil {
		return
	}
	// These hold even for a call with another type, as in old C: setjmp still returns twice.
	site.Attrs |= sig.Attrs
	if result != sig.Result || site.Variadic != sig.Variadic || !slices.Equal(argTypes[:site.Fixed], sig.Params) {
		return
	}
	site.Result.Flags |= sig.ResultAttrs.Flags
	for i, declared := range sig.ParamAttrs {
		a := &b.F.ArgAttrs[int(site.Params.Start)+i]
		if declared.Flags&^a.Flags&ir.ByVal != 0 {
			a.Size, a.Align = declared.Size, declared.Align
		}
		a.Flags |= declared.Flags
		if a.StackAlign == 0 {
			a.StackAlign = declared.StackAlign
		}
	}
}

// elementAlign returns 1 + Log2 of the size of the integer that an argument's elementtype names, or else 0.
func (b *Builder) elementAlign(elements []ir.Type) uint8 {
	for _, t := range elements {
		if t.Kind() == ir.KindInt || t == ir.Ptr {
			return 1 + Log2(b.Types.Size(t))
		}
	}
	return 0
}

// AccessRegister makes inline assembly of llvm.read_register, or of llvm.write_register, whose value is on the stack.
func (b *Builder) AccessRegister(in *ir.Inst, name string) {
	asm := ir.Asm{AsmText: ir.AsmText{Pos: in.Pos}, Register: name, Constraints: "=r"}
	if name == "" {
		FailAt(int(in.Pos), "the register has no name")
	}
	if in.Type == ir.Void {
		asm.Constraints = "r"
	}
	in.Op, in.Imm, b.F.Asms = ir.CallAsm, int64(len(b.F.Asms)), append(b.F.Asms, asm)
}
