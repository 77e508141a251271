package irtext_test

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
)

// listing shows all that the reader makes of a module, except places.
func listing(src []byte) (string, error) {
	var globals, bodies strings.Builder
	m, err := irtest.Load(src, func(f *ir.Func) { listBody(&bodies, f) })
	if err != nil {
		return "", err
	}
	line(&globals, "module", field("source", m.SourceFile), field("triple", m.Triple), field("abi", m.ABI))
	for i := range m.Globals {
		listGlobal(&globals, m, &m.Globals[i])
	}
	return globals.String() + bodies.String(), nil
}

// line writes the words that are not empty.
func line(out *strings.Builder, first string, words ...string) {
	out.WriteString(first)
	for _, word := range words {
		if word != "" {
			out.WriteString(" " + word)
		}
	}
	out.WriteByte('\n')
}

func field[T comparable](name string, value T) string {
	var zero T
	return when(value != zero, fmt.Sprintf("%s=%#v", name, value))
}

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func alignment(log uint8) string { return field("align", (1<<log)&^1) }

// choice names a member of an enumeration; the first member goes unsaid.
func choice[T ~uint8](value T, names string) string { return strings.Split(","+names, ",")[value] }

func flagNames[T ~uint8 | ~uint16 | ~uint32](flags T, names string) string {
	var set []string
	for i, name := range strings.Fields(names) {
		if flags>>i&1 != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, " ")
}

func passing(a ir.ParamAttrs) string {
	words := strings.Fields(flagNames(a.Flags, "zeroext signext byval sret inreg returned") + " " +
		field("size", a.Size) + " " + alignment(a.Align) + " " + field("stack", (1<<a.StackAlign)&^1))
	return when(len(words) > 0, "<"+strings.Join(words, " ")+">")
}

func convention(conv ir.CallConv, variadic bool, attrs ir.FuncAttrs) []string {
	return []string{choice(conv, "fast,cold,aapcs,aapcs-vfp"), when(variadic, "variadic"), flagNames(attrs,
		`noreturn returns-twice cold optsize minsize optnone noredzone no-jump-tables no-tail-calls
		soft-float realign probe-stack`)}
}

func listGlobal(out *strings.Builder, m *ir.Module, g *ir.Global) {
	line(out, [...]string{"variable", "function", "alias"}[g.Kind], fmt.Sprintf("%q", g.Name), when(g.Unnamed, "unnamed"),
		choice(g.Linkage, "private,internal,available,linkonce,weak,common,appending,extern-weak"),
		choice(g.Visibility, "hidden,protected"), when(!g.Defined, "undefined"), when(g.DSOLocal, "dso-local"),
		when(g.UnnamedAddr, "unnamed-addr"), when(g.Constant, "constant"), field("size", g.Size), alignment(g.Align),
		field("section", g.Section), field("comdat", g.Comdat))
	for _, c := range g.Init.Chunks {
		fmt.Fprintf(out, "  %d: % x\n", c.Offset, c.Bytes)
	}
	for _, r := range g.Init.Relocs {
		target := m.Globals[r.Target].Name
		if r.Minus != ir.NoGlobal {
			target += " - " + m.Globals[r.Minus].Name
		}
		fmt.Fprintf(out, "  %d: %d bytes of %s %+d\n", r.Offset, r.Size, target, r.Addend)
	}
	if sig := g.Sig; sig != nil {
		var params []string
		for i, t := range sig.Params {
			params = append(params, m.Types.String(t)+passing(sig.ParamAttrs[i]))
		}
		line(out, fmt.Sprintf("  %s%s (%s)", m.Types.String(sig.Result), passing(sig.ResultAttrs), strings.Join(params, ", ")),
			append(convention(sig.Conv, sig.Variadic, sig.Attrs), choice(sig.FramePointer, "fp=none,fp=non-leaf,fp=all"),
				field("cpu", sig.CPU), field("features", sig.Features), when(sig.Intrinsic != 0, sig.Intrinsic.String()))...)
	}
}

func listBody(out *strings.Builder, f *ir.Func) {
	fmt.Fprintf(out, "body %q\n", f.Global().Name)
	for b, block := range f.Blocks {
		line(out, fmt.Sprintf("b%d:", b), string(block.Name))
		for i := block.Insts.Start; i < block.Insts.Start+block.Insts.Len; i++ {
			in := &f.Insts[i]
			words := operation(f, in)
			if in.Op.IsTerminator() {
				for _, s := range f.Successors(in.Block) {
					words = append(words, fmt.Sprintf("-> b%d", s.To), field("weight", int(s.Weight)))
				}
			}
			line(out, " "+when(in.Type != ir.Void, fmt.Sprintf(" v%d =", i)), words...)
		}
	}
}

func operation(f *ir.Func, in *ir.Inst) []string {
	var operands []string
	for i, v := range f.Args(in) {
		text := operand(f, v)
		if in.Op == ir.Phi {
			text += fmt.Sprintf(" from b%d", f.Incoming(in, i))
		} else if in.Op == ir.Call && i < int(f.Calls[in.Imm].Params.Len) {
			text += passing(f.ArgAttrs[int(f.Calls[in.Imm].Params.Start)+i])
		}
		operands = append(operands, text)
	}
	words := []string{in.Op.String(), when(in.Type != ir.Void, f.Types.String(in.Type)),
		flagNames(in.Flags, "nuw nsw exact disjoint nneg inbounds volatile nnan ninf nsz contract reassoc"),
		when(len(operands) > 0, "("+strings.Join(operands, ", ")+")"), alignment(in.Align)}
	switch in.Op {
	case ir.ICmp:
		return append(words, cond.Code(in.Imm).String())
	case ir.FCmp:
		return append(words, cond.Float(in.Imm).String())
	case ir.ShuffleVector:
		return append(words, fmt.Sprint(f.Masks[in.Imm:][:in.Type.Lanes()]))
	case ir.CallIntrinsic:
		return append(words, ir.Intrinsic(in.Imm).String())
	case ir.CallAsm:
		return append(words, fmt.Sprintf("%q, %q", f.Asms[in.Imm].Text, f.Asms[in.Imm].Constraints))
	case ir.Call:
		site := f.Calls[in.Imm]
		words = append(words, passing(site.Result), choice(site.Tail, "tail,musttail"), when(site.Variadic, fmt.Sprint("fixed=", site.Fixed)))
		return append(words, convention(site.Conv, site.Variadic, site.Attrs)...)
	}
	return append(words, field("imm", in.Imm))
}

func operand(f *ir.Func, v ir.Value) string {
	c := f.Def(v)
	switch t := f.Types.String(c.Type); {
	case !v.IsConst():
		return fmt.Sprintf("v%d", v)
	case c.Op == ir.ConstInt:
		return fmt.Sprintf("%s %d", t, c.Imm)
	case c.Op == ir.ConstFloat:
		return fmt.Sprintf("%s %#x", t, uint64(c.Imm))
	case c.Op == ir.ConstWide:
		return fmt.Sprintf("%s %#x", t, f.Words[c.Imm:][:(f.Types.Bits(c.Type)+63)/64])
	case c.Op == ir.GlobalAddr:
		return "@" + f.Module.Globals[c.Imm].Name
	}
	return strings.Join(strings.Fields(strings.Join(operation(f, c), " ")), " ")
}
