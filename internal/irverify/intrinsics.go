package irverify

import "github.com/llc-go/llc-go/internal/ir"

// signatures holds a letter for each intrinsic's result, a colon, and a letter for each
// argument. The capitals I, F, P and A all stand for one type T, which may be a vector.
//
//	I  T, of integers       F  T, of floats       P  T, of pointers       A  T, of anything
//	J  integers, with as many lanes as T          B  i1, with as many lanes as T
//	L  a lane of T, which is a vector             Q  pointers, with as many lanes as T
//	O  {T, B}               X  {T, J}             D  {T, T}
//	v  void     p  ptr      i  any scalar integer       y  i8       t  i1
//	N  narrower floats, with as many lanes as T   f  a scalar float of 32 bits or more     h  i16     w  i32
//	b  a constant i1        c  a constant i32       q  i64      *  anything
var signatures = func() (table [ir.NumIntrinsics]string) {
	for signature, intrinsics := range map[string][]ir.Intrinsic{
		"v:":      {ir.Hint, ir.Trap, ir.DebugTrap, ir.ResetFPEnv, ir.ResetFPMode, ir.SaveRegisters},
		"t:":      {ir.Allowed},
		"q:":      {ir.CycleCounter, ir.SteadyCounter},
		"p:i":     {ir.CallFrameAddress},
		"w:p":     {ir.SetJump},
		"i:Ib":    {ir.LeadingZeroLanes},
		"*:pc":    {ir.SegmentLoad},
		"v:*pc":   {ir.SegmentStore},
		"v:ppicc": {ir.SegmentCopy},
		"I:IIc":   {ir.SMulFix, ir.UMulFix, ir.SMulFixSat, ir.UMulFixSat, ir.SDivFix, ir.UDivFix, ir.SDivFixSat, ir.UDivFixSat},
		"A:A":     {ir.Identity},
		"t:A":     {ir.IsConstant},
		"v:p":     {ir.LifetimeStart, ir.LifetimeEnd, ir.VAStart, ir.VAEnd, ir.StackRestore, ir.LongJump},
		"i:p":     {ir.TypeID},
		"v:pp":    {ir.VACopy, ir.ClearCache},
		"p:":      {ir.StackSave, ir.ThreadPointer, ir.ReturnAddressSlot, ir.StackGuard},
		"p:c":     {ir.FrameAddress, ir.ReturnAddress},
		"i:pbbb":  {ir.ObjectSize},
		"P:PJ":    {ir.PtrMask},
		"p:pi":    {ir.LoadRelative},
		"v:ppi":   {ir.MemCpy, ir.MemMove},
		"v:pyi":   {ir.MemSet},
		"v:pccc":  {ir.Prefetch},
		"I:I":     {ir.BSwap, ir.BitReverse, ir.CtPop},
		"I:Ib":    {ir.Abs, ir.Ctlz, ir.Cttz},
		"I:II": {ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat,
			ir.SShlSat, ir.UShlSat, ir.CarrylessMul},
		"I:III": {ir.FShl, ir.FShr},
		"J:II":  {ir.SCmp, ir.UCmp},
		"O:II":  {ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow},
		"F:F": {ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.Round, ir.RoundEven,
			ir.Canonicalize, ir.ArithmeticFence, ir.Sin, ir.Cos, ir.Tan, ir.Asin, ir.Acos, ir.Atan, ir.Sinh, ir.Cosh, ir.Tanh,
			ir.Exp, ir.Exp2, ir.Exp10, ir.Log, ir.Log2, ir.Log10},
		"F:FF":  {ir.CopySign, ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum, ir.Pow, ir.Atan2},
		"F:FFF": {ir.FMA, ir.FMulAdd},
		"J:F":   {ir.LRound, ir.LRint, ir.FPToSISat, ir.FPToUISat},
		"B:Fc":  {ir.IsFPClass},
		"F:Fi":  {ir.PowI},
		"F:FJ":  {ir.Ldexp},
		"X:F":   {ir.Frexp},
		"D:F":   {ir.Modf, ir.SinCos, ir.SinCosPi},
		"L:I": {ir.ReduceAdd, ir.ReduceMul, ir.ReduceAnd, ir.ReduceOr, ir.ReduceXor,
			ir.ReduceSMin, ir.ReduceSMax, ir.ReduceUMin, ir.ReduceUMax},
		"A:pBA": {ir.MaskedLoad, ir.ExpandLoad},
		"v:ApB": {ir.MaskedStore, ir.CompressStore},
		"A:QBA": {ir.MaskedGather},
		"v:AQB": {ir.MaskedScatter},
		"L:LF":  {ir.ReduceFAdd, ir.ReduceFMul},
		"L:F":   {ir.ReduceFMin, ir.ReduceFMax, ir.ReduceFMinimum, ir.ReduceFMaximum},
		"N:Fc":  {ir.FPTruncRound},
		"h:f":   {ir.ToFP16},
		"f:h":   {ir.FromFP16},
		"w:":    {ir.GetRounding},
		"v:w":   {ir.SetRounding},
		"i:":    {ir.DynamicAreaOffset, ir.GetFPEnv, ir.GetFPMode},
		"v:i":   {ir.SetFPEnv, ir.SetFPMode},
	} {
		for _, id := range intrinsics {
			table[id] = signature
		}
	}
	return table
}()

// largestConstants bounds the constants that follow an intrinsic's first argument.
var largestConstants = [ir.NumIntrinsics][]uint64{ir.Prefetch: {1, 3, 1}, ir.IsFPClass: {1<<10 - 1}, ir.FPTruncRound: {uint64(ir.ToNearestAway)}}

func (v *Verifier) intrinsic(in *ir.Inst) *ir.Error {
	f, id := v.f, ir.Intrinsic(in.Imm)
	if id == ir.OfTarget {
		return nil // the target's rules know its types
	}
	result, params, args := signatures[id][0], signatures[id][2:], f.Args(in)
	valid := len(args) == len(params)
	var overloaded ir.Type
	for i := 0; valid && i < len(params); i++ {
		if c := params[i]; c == 'I' || c == 'F' || c == 'P' || c == 'A' {
			overloaded = f.Def(args[i]).Type
		}
	}
	for i := 0; valid && i < len(params); i++ {
		arg := f.Def(args[i])
		valid = v.fits(params[i], arg.Type, overloaded)
		if valid && (params[i] == 'b' || params[i] == 'c') && arg.Op != ir.ConstInt {
			return fault(in.Pos, "argument %d of %s must be a constant", i+1, id)
		}
	}
	switch {
	case !valid || !v.fits(result, in.Type, overloaded),
		id >= ir.MaskedLoad && id <= ir.CompressStore && overloaded.Lanes() == 0,
		id == ir.LeadingZeroLanes && overloaded.Lanes() == 0,
		id == ir.BSwap && overloaded.IntBits()%16 != 0,
		(id == ir.SCmp || id == ir.UCmp) && in.Type.IntBits() < 2,
		id == ir.PtrMask && f.Def(args[1]).Type.IntBits() != f.Types.Bits(ir.Ptr):
		return fault(in.Pos, "%s cannot take %s and return %s", id, f.OperandTypes(in), f.Types.String(in.Type))
	}
	if id >= ir.SMulFix && id <= ir.UDivFixSat {
		if most := overloaded.IntBits() - 1 + int(id-ir.SMulFix)&1; uint64(f.Def(args[2]).Imm) > uint64(most) {
			return fault(in.Pos, "argument 3 of %s must be from 0 to %d", id, most)
		}
	}
	for i, most := range largestConstants[id] {
		if uint64(f.Def(args[i+1]).Imm) > most {
			return fault(in.Pos, "argument %d of %s must be from 0 to %d", i+2, id, most)
		}
	}
	return nil
}

// fits reports whether t is what a letter of a signature asks for.
func (v *Verifier) fits(letter byte, t, overloaded ir.Type) bool {
	switch letter {
	case 'I':
		return t == overloaded && t.Kind() == ir.KindInt
	case 'F':
		return t == overloaded && t.IsFloat()
	case 'P':
		return t == overloaded && t.Kind() == ir.KindPtr
	case 'A':
		return t == overloaded
	case 'J':
		return t.Kind() == ir.KindInt && t.Lanes() == overloaded.Lanes()
	case 'Q':
		return t == ir.Vector(ir.Ptr, overloaded.Lanes())
	case 'B':
		return t == ir.Vector(ir.I1, overloaded.Lanes())
	case 'L':
		return overloaded.Lanes() != 0 && t == overloaded.Scalar()
	case 'O':
		return v.fitsPair('B', t, overloaded)
	case 'X':
		return v.fitsPair('J', t, overloaded)
	case 'D':
		return v.fitsPair('A', t, overloaded)
	case 'v':
		return t == ir.Void
	case 'p':
		return t == ir.Ptr
	case '*':
		return true
	case 'q':
		return t == ir.I64
	case 'y':
		return t == ir.I8
	case 't', 'b':
		return t == ir.I1
	case 'N':
		return t.IsFloat() && t.Lanes() == overloaded.Lanes() && v.f.Types.Bits(t) < v.f.Types.Bits(overloaded)
	case 'f':
		return t.IsFloat() && t.Lanes() == 0 && t.Kind() >= ir.KindFloat
	case 'h':
		return t == ir.Int(16)
	case 'c', 'w':
		return t == ir.I32
	}
	return t.IsScalarInt()
}

func (v *Verifier) fitsPair(second byte, t, overloaded ir.Type) bool {
	types := v.f.Types
	return t.Kind() == ir.KindStruct && types.Len(t) == 2 && types.Elem(t, 0) == overloaded && v.fits(second, types.Elem(t, 1), overloaded)
}
