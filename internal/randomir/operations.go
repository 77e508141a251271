package randomir

// operation is a template of some instructions, separated by semicolons, that are defined for all
// operands. The last gives the result; the others name theirs with % and one letter.
//
// $T and $U are integer types, $F and $G floats, and $B is i1, all with the same number of lanes.
// $S is a lane of $T, $L a lane of $F, $I the integer as wide as $F, and $W is i32. The same
// letter in lower case is any value of that type, and $v is an $F that no compiler can know, so that
// none folds a call of libm with another library. [a|b] is one of the choices, (T:k) is the constant
// k in $T, (T:<) is one below its width, and (T:w) is its width.
type operation struct {
	result byte
	text   string
	needs  func(v variables) bool // nil if it takes any types
}

// variables are the types that a template's letters stand for.
type variables map[byte]valueType

func narrows(v variables) bool   { return v['T'].bits > v['U'].bits }
func widens(v variables) bool    { return v['T'].bits < v['U'].bits }
func isVector(v variables) bool  { return v['T'].lanes > 0 }
func isScalar(v variables) bool  { return v['T'].lanes == 0 }
func hasSign(v variables) bool   { return v['T'].bits > 1 }
func fitsWord(v variables) bool  { return v['T'].bits <= 64 }
func fitsRange(v variables) bool { return v['T'].bits >= 16 && v['T'].bits <= 128 }

// canRotate leaves out the wide types whose funnel shifts llc 22 cannot compile.
func canRotate(v variables) bool { return fitsWord(v) || v['T'].bits == 128 }

// isSingle leaves out double, whose minimum and maximum llc 22 cannot compile for ARM.
func isSingle(v variables) bool { return v['F'] == valueType{bits: 32, float: true} }

const (
	intTest   = "[eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge]"
	floatTest = "[oeq|one|olt|ole|ogt|oge|ord|uno|ueq|une|ult|ule|ugt|uge]"
	shift     = "[shl|lshr|ashr]"
	checked   = "%p = call { $T, $B } @llvm.[sadd|uadd|ssub|usub|smul|umul].with.overflow($T $t, $T $t); "

	// number makes %n of a float that is not a NaN, whose sign and payload would be unspecified.
	number = "%f = freeze $F $f; %u = fcmp uno $F %f, %f; %n = select $B %u, $F zeroinitializer, $F %f; "

	// small makes %n of a float that is a whole number below 256.
	small = "%m = and $I $i, (I:255); %n = uitofp $I %m to $F; "

	// eitherZero ends an operation whose result %r may have either sign if it is zero.
	eitherZero = "; fadd $F %r, zeroinitializer"
)

// common are the operations that most code is made of. They are picked more often.
var common = []operation{
	{'T', "[add|sub|mul|and|or|xor] $T $t, $t", nil},
	{'T', "[add|sub|and] $T $t, $t", nil},
	{'T', shift + " $T $t, (T:<)", nil},
	{'T', "%a = " + shift + " $T $t, (T:<); [add|sub|and|or|xor] $T $t, %a", nil},
	{'T', "%a = " + shift + " $T $t, (T:<); " + shift + " $T %a, (T:<)", nil},
	{'T', "%a = xor $T $t, (T:-1); [add|and|or|xor] $T %a, $t", nil},
	{'T', "%a = mul $T $t, $t; [add|sub] $T $t, %a", nil},
	{'T', "%n = urem $T $t, (T:w); " + shift + " $T $t, %n", hasSign},
	{'B', "icmp " + intTest + " $T $t, $t", nil},
	{'B', "%a = [add|sub|and|or|xor] $T $t, $t; icmp " + intTest + " $T %a, (T:0)", nil},
	{'B', "[and|or|xor] $B $b, $b", nil},
	{'T', "select $B $b, $T $t, $T $t", nil},
	{'T', "%c = icmp " + intTest + " $T $t, $t; %e = [zext|sext] $B %c to $T; [add|sub|and] $T $t, %e", hasSign},
	{'U', "trunc $T $t to $U", narrows},
	{'U', "[zext|sext] $T $t to $U", widens},
	{'F', "[fadd|fsub|fmul|fdiv] $F $f, $f", nil},
	{'B', "fcmp " + floatTest + " $F $f, $f", nil},
}

var rare = []operation{
	{'T', "%d = freeze $T $t; %z = icmp eq $T %d, (T:0); %e = select $B %z, $T (T:1), $T %d; [udiv|urem] $T $t, %e", nil},
	{'T', "%d = or $T $t, (T:2); %e = and $T %d, (T:-2); [sdiv|srem] $T $t, %e", hasSign},
	{'T', "[udiv|urem|sdiv|srem] $T $t, (T:[2|3|7|10|64|-5|-8])", fitsRange},
	{'B', "%r = [urem|srem] $T $t, (T:[3|4|6|100]); icmp [eq|ne] $T %r, (T:0)", fitsRange},
	{'T', "%a = sub $T (T:0), $t; [and|add] $T %a, $t", nil},
	{'T', "call $T @llvm.[smin|smax|umin|umax]($T $t, $T $t)", nil},
	{'T', "call $T @llvm.[sadd|uadd|ssub|usub].sat($T $t, $T $t)", nil},
	{'T', "%n = urem $T $t, (T:w); call $T @llvm.[sshl|ushl].sat($T $t, $T %n)", hasSign},
	{'T', "call $T @llvm.[abs|ctlz|cttz]($T $t, i1 false)", nil},
	{'T', "%a = or $T $t, (T:1); call $T @llvm.[ctlz|cttz]($T %a, i1 true)", nil},
	{'T', "call $T @llvm.[ctpop|bitreverse]($T $t)", nil},
	{'T', "call $T @llvm.bswap($T $t)", func(v variables) bool { return v['T'].bits%16 == 0 }},
	{'T', "call $T @llvm.[fshl|fshr]($T $t, $T $t, $T $t)", canRotate},
	{'T', "%x = add $T $t, (T:0); call $T @llvm.[fshl|fshr]($T %x, $T %x, $T $t)", canRotate},
	{'T', "call $T @llvm.[scmp|ucmp]($U $u, $U $u)", hasSign},
	{'B', checked + "extractvalue { $T, $B } %p, 1", nil},
	{'T', checked + "%v = extractvalue { $T, $B } %p, 0; %o = extractvalue { $T, $B } %p, 1; select $B %o, $T $t, $T %v", nil},

	{'F', "select $B $b, $F $f, $F $f", nil},
	{'F', "fneg $F $f", nil},
	{'F', "frem $F $f, $f", nil},
	{'F', "call $F @llvm.[fabs|sqrt|floor|ceil|trunc|rint|nearbyint|round|roundeven]($F $f)", nil},
	{'F', "call $F @llvm.canonicalize($F $f)", isScalar},
	{'F', "call $F @llvm.[sin|cos|tan|asin|acos|atan|sinh|cosh|tanh|exp|exp2|exp10|log|log2|log10]($F $v)", isScalar},
	{'F', "call $F @llvm.[pow|atan2]($F $v, $F $v)", isScalar},
	{'F', "call $F @llvm.fma($F $f, $F $f, $F $f)", nil},
	{'F', small + "call $F @llvm.fmuladd($F %n, $F %n, $F $f)", nil},
	{'F', number + "call $F @llvm.copysign($F $f, $F %n)", nil},
	{'F', "%r = call $F @llvm.[minnum|maxnum]($F $f, $F $f)" + eitherZero, nil},
	{'F', "call $F @llvm.[minimum|maximum|minimumnum|maximumnum]($F $f, $F $f)", isSingle},
	{'F', small + "%e = and i32 $w, 3; call $F @llvm.powi($F %n, i32 %e)", isScalar},
	{'F', "%e = srem i32 $w, 200; call $F @llvm.ldexp($F $f, i32 %e)", isScalar},
	{'W', small + "%p = call { $F, i32 } @llvm.frexp($F %n); extractvalue { $F, i32 } %p, 1", isScalar},
	{'F', small + "%q = fdiv $F %n, 7.0; %p = call { $F, $F } @llvm.[modf|sincos]($F %q); extractvalue { $F, $F } %p, [0|1]", isScalar},
	{'W', small + "%q = fmul $F %n, -0.25; call i32 @llvm.[lround|lrint]($F %q)", isScalar},
	{'B', "call $B @llvm.is.fpclass($F $f, i32 [3|96|144|264|504|516|519|60|963|640|35])", nil},
	{'G', "fpext $F $f to $G", func(v variables) bool { return v['F'].bits < v['G'].bits }},
	{'G', "fptrunc $F $f to $G", func(v variables) bool { return v['F'].bits > v['G'].bits }},
	{'F', "[sitofp|uitofp] $T $t to $F", fitsWord},
	{'T', "call $T @llvm.[fptosi|fptoui].sat($F $f)", fitsWord},
	{'T', small + "[fptosi|fptoui] $F %n to $T", func(v variables) bool { return fitsRange(v) && fitsWord(v) }},
	{'I', number + "bitcast $F %n to $I", nil},
	{'F', "%s = lshr $I $i, (I:2); bitcast $I %s to $F", nil},

	{'S', "%i = urem i32 $w, 2; extractelement $T $t, i32 [0|1|%i]", isVector},
	{'T', "%i = urem i32 $w, 2; insertelement $T $t, $S $s, i32 [0|1|%i]", isVector},
	{'F', "%i = urem i32 $w, 2; insertelement $F $f, $L $l, i32 [1|%i]", isVector},
	{'T', "shufflevector $T $t, $T $t, <4 x i32> <i32 [0|7], i32 [1|4|6], i32 [2|0|5], i32 [3|1|7]>", func(v variables) bool { return v['T'].lanes == 4 }},
	{'W', "bitcast $T $t to i32", func(v variables) bool { return v['T'].lanes*v['T'].bits == 32 }},
	{'T', "bitcast i32 $w to $T", func(v variables) bool { return v['T'].lanes*v['T'].bits == 32 }},
	{'S', "call $S @llvm.vector.reduce.[add|mul|and|or|xor|smin|smax|umin|umax]($T $t)", isVector},
	{'L', "call $L @llvm.vector.reduce.[fadd|fmul]($L $l, $F $f)", isVector},
	{'L', "%r = call $L @llvm.vector.reduce.[fmin|fmax]($F $f); fadd $L %r, 0.0", isVector},
}
