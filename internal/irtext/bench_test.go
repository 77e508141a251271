package irtext_test

import (
	"bytes"
	"flag"
	"fmt"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
)

var input = flag.String("input", "", "the `file` that the benchmarks read, in place of a generated module")

// benchFunction is written as clang writes optimised C. Its verb takes a number.
const benchFunction = `
; Function Attrs: nounwind uwtable
define internal fastcc range(i32 0, 65536) i32 @find%d(ptr noundef readonly captures(none) %%0, i32 noundef %%1) unnamed_addr #0 {
  %%3 = getelementptr inbounds nuw i8, ptr %%0, i64 24
  %%4 = load ptr, ptr %%3, align 8, !tbaa !0
  %%5 = icmp eq ptr %%4, null
  br i1 %%5, label %%17, label %%6, !prof !2

6:                                                ; preds = %%2, %%12
  %%7 = phi i64 [ %%14, %%12 ], [ 0, %%2 ]
  %%8 = getelementptr inbounds nuw %%struct.entry, ptr %%4, i64 %%7, i32 1
  %%9 = load i16, ptr %%8, align 2, !tbaa !0
  %%10 = zext i16 %%9 to i32
  %%11 = icmp eq i32 %%10, %%1
  br i1 %%11, label %%17, label %%12

12:                                               ; preds = %%6
  %%13 = tail call i32 @report(ptr noundef nonnull %%8, i32 noundef %%10) #0
  store i32 %%13, ptr %%0, align 4, !tbaa !0
  %%14 = add nuw nsw i64 %%7, 1
  %%15 = and i32 %%13, 255
  %%16 = icmp samesign ult i32 %%15, 100
  br i1 %%16, label %%6, label %%17

17:                                               ; preds = %%12, %%6, %%2
  %%18 = phi i32 [ 0, %%2 ], [ %%10, %%6 ], [ %%15, %%12 ]
  ret i32 %%18
}
`

func benchModule(b *testing.B) []byte {
	if *input != "" {
		return readFile(b, *input)
	}
	var text bytes.Buffer
	text.WriteString(`%struct.entry = type { ptr, i16 }
declare i32 @report(ptr noundef, i32 noundef) #0
attributes #0 = { nounwind uwtable "target-cpu"="x86-64" }
!0 = !{!1, !1, i64 0}
!1 = !{!"scalar"}
!2 = !{!"branch_weights", i32 1, i32 2000}`)
	for i := range 5000 {
		fmt.Fprintf(&text, benchFunction, i)
	}
	return text.Bytes()
}

// BenchmarkInput times Read alone, and then with the parsing and verifying of every body.
func BenchmarkInput(b *testing.B) {
	src, instructions := benchModule(b), 0
	count := func(f *ir.Func) { instructions += len(f.Insts) - len(f.Global().Sig.Params) }
	if _, err := irtest.Load(src, count); err != nil {
		b.Fatal(err)
	}
	measure := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			b.ReportAllocs()
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*instructions), "ns/inst")
		})
	}
	measure("read", func() error { _, err := irtest.Read(src); return err })
	measure("all", func() error { _, err := irtest.Load(src, func(*ir.Func) {}); return err })
}
