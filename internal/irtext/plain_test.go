package irtext_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
)

const plainBody = `
  %3 = getelementptr inbounds nuw i8, ptr %0, i32 -4
  %4 = getelementptr double, ptr @table, i64 %wide
  %5 = load i32, ptr %3, align 4, !tbaa !0
  %sum.1 = add nuw nsw i32 %5, 1234567
  store ptr null, ptr %4, align 16, !tbaa !0, !noalias !0
  %6 = icmp ult i32 %sum.1, %1
  %room = alloca i16, align 2
  %pair = alloca %"a:b", align 8
  %second = getelementptr inbounds nuw %"a:b", ptr %pair, i32 0, i32 1
  %next = getelementptr %T, ptr %second, i64 %wide
  br i1 %6, label %7, label %end, !prof !1

7:                                                ; preds = %2, %7
  %8 = phi i16 [ 0, %2 ], [ %10, %7 ]
  %9 = select i1 true, i32 %5, i32 7
  %10 = trunc i32 %9 to i16
  call void @g(ptr noundef nonnull align 8 dereferenceable(24) %0, i1 false)
  br label %7

end:                                              ; preds = %2
  unreachable

11:
  ret void
}

define i8 @h() {
  ret i8 1
`

// A tab is never plain, and leaves each place as it is. So with tabs for spaces, the same text takes the usual way.
func TestPlainTextReadsAsAnyOther(t *testing.T) {
	read := func(body, space string) string {
		out, err := listing([]byte("define void @f(ptr %0, i32 %1, i64 %wide) {" + strings.ReplaceAll(body, " ", space) + `}
			declare void @g(ptr, i1)
			%"a:b" = type { i8, i32 }
			%T = type [3 x i16]
			%Tx = type opaque
			@table = external global double
			!0 = !{}
			!1 = !{!"branch_weights", i32 1, i32 9}
			;` + strings.Repeat("-", 300)))
		if fault, ok := errors.AsType[*ir.Error](err); ok {
			fault.Message, _, _ = strings.Cut(fault.Message, `"`) // a quoted name keeps its tab
		}
		return fmt.Sprintf("%s%#v", out, err)
	}
	if out := read(plainBody, " "); !strings.HasSuffix(out, "<nil>") {
		t.Fatal(out)
	}
	for i := range len(plainBody) {
		before, after := plainBody[:i], plainBody[i+1:]
		for _, other := range []string{"", " ", "\n", "\n  ", "0", "9", "x", "%", "@", ",", "-", "*", "(", ")", ":", "!"} {
			for _, body := range []string{before + other + after, before + other + plainBody[i:]} {
				if plain, usual := read(body, " "), read(body, "\t"); plain != usual {
					t.Fatalf("%s\nreads as\n%s\nbut with tabs as\n%s", body, plain, usual)
				}
			}
		}
	}
}
