package table

import (
	"math"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
)

func TestApply(t *testing.T) {
	const least = math.MinInt64
	// Each row is the arguments, then the result.
	cases := map[Func][][]int64{
		Equal: {{1, 1, 1}, {1, 2, 0}}, NotEqual: {{1, 1, 0}, {1, 2, 1}},
		Less: {{-1, 0, 1}, {0, 0, 0}}, LessEqual: {{0, 0, 1}, {0, -1, 0}},
		Greater: {{0, -1, 1}, {0, 0, 0}}, GreaterEqual: {{0, 0, 1}, {-1, 0, 0}},
		Plus: {{math.MaxInt64, 1, least}}, Minus: {{1, 3, -2}}, Times: {{-3, 5, -15}},
		BitOr: {{5, 3, 7}}, BitXor: {{5, 3, 6}}, BitAnd: {{5, 3, 1}},
		Quotient:  {{-1, 2, math.MaxInt64}, {7, 0, -1}, {least, -1, 0}},
		Remainder: {{-1, 10, 5}, {7, 0, 7}},
		ShiftLeft: {{1, 63, least}, {1, 64, 0}, {1, -1, 0}}, ShiftRight: {{-1, 63, 1}, {-1, 64, 0}, {-1, -1, 0}},
		Negate: {{least, least}, {2, -2}}, Complement: {{0, -1}}, Not: {{0, 1}, {2, 0}},
		Below: {{0, -1, 1}, {-1, 0, 0}}, Min: {{-1, 0, -1}}, Max: {{-1, 0, 0}}, Abs: {{-4, 4}, {least, least}},
		Mask: {{0, 0}, {8, 255}, {64, -1}, {-1, -1}}, Ones: {{-1, 64}}, Ctz: {{0, 64}, {12, 2}}, Log2: {{0, -1}, {12, 3}, {-1, 63}},
		IsPow2: {{0, 0}, {least, 1}, {6, 0}}, IsMask: {{0, 0}, {-1, 1}, {7, 1}, {6, 0}},
		IsRun:      {{0, 0}, {6, 1}, {-4, 1}, {5, 0}},
		SignExtend: {{0x80, 8, -128}, {0x17f, 8, 127}, {-5, 64, -5}, {1, 0, 0}},
		Fits:       {{127, 8, 1}, {128, 8, 0}, {-128, 8, 1}, {-129, 8, 0}, {least, 64, 1}},
		Invert:     {{int64(cond.SLT), int64(cond.SGE)}}, Swap: {{int64(cond.ULT), int64(cond.UGT)}},
		IsSigned: {{int64(cond.SLE), 1}, {int64(cond.ULT), 0}}, IsEquality: {{int64(cond.NE), 1}, {int64(cond.SLT), 0}},
		ToUnsigned: {{int64(cond.SGE), int64(cond.UGE)}}, FloatSwap: {{int64(cond.Less | cond.Equal), int64(cond.Greater | cond.Equal)}},
		UDivShift: {{10, 32, 32, 3}, {7, 32, 32, -1}, {10, 64, 64, 3}}, SDivShift: {{7, 32, 2}, {7, 64, 1}},
		Magic: {{10, 67, -0x3333333333333333}, {0, 5, 0}}, Inverse: {{3, -0x5555555555555555}},
		ArmImm: {{-0x1000000, 1}, {0x101, 0}}, ArmImmPart: {{0x101, 1}, {0xff, 0}},
		ThumbImm: {{0x1fe, 1}, {0xf000000f, 0}}, ThumbImmPart: {{0x202, 2}, {0x1fe, 0}, {0x10101, 0}},
		VfpImm: {{0x3f800000, 32, 0x70}, {0, 32, -1}},
	}
	edges := []int64{0, 1, -1, 63, 64, 65, 128, 129, least, math.MaxInt64}
	for f := Equal; f < NumFuncs; f++ {
		info := FuncInfo[f]
		if len(cases[f]) == 0 {
			t.Errorf("%s has no test", info.Name)
		}
		for _, row := range cases[f] {
			var args [3]int64
			copy(args[:], row[:info.NumArgs])
			if got := Apply(f, args[0], args[1], args[2]); got != row[info.NumArgs] {
				t.Errorf("%s%d is %d, want %d", info.Name, row[:info.NumArgs], got, row[info.NumArgs])
			}
		}
		// Every function is total, so none of these may panic or hang.
		for i := range len(edges) * len(edges) * len(edges) {
			Apply(f, edges[i%10], edges[i/10%10], edges[i/100])
		}
	}
}
