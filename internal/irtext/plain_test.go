package irtext_test

import (
	"fmt"
	"strings"
	"testing"
)

const plainBody = `
  %3 = getelementptr inbounds nuw i8, ptr %0, i32 -4
  %4 = getelementptr double, ptr @table, i64 %wide
  %5 = load i32, ptr %3, align 4, !tbaa !0
  %sum.1 = add nuw nsw i32 %5, 1234567
  store ptr null, ptr %4, align 16, !tbaa !0, !noalias !0
  %6 = icmp ult i32 %sum.1, %1
  br i1 %6, label %7, label %end, !prof !1

7:                                                ; preds = %2, %7
  %8 = phi i16 [ 0, %2 ], [ %10, %7 ]
  %9 = select i1 true, i32 %5, i32 7
  %10 = trunc i32 %9 to i16
  call void @g(ptr noundef nonnull align 8 dereferenceable(24) %0, i1 false)
  br label %7

end:                                              ; preds = %2
  unreachable
`

// A tab is never plain, and leaves each place as it is. So with tabs for spaces, the same text takes the usual way.
func TestPlainTextReadsAsAnyOther(t *testing.T) {
	read := func(body, space string) string {
		out, err := listing([]byte("define void @f(ptr %0, i32 %1, i64 %wide) {" + strings.ReplaceAll(body, " ", space) + `}
			declare void @g(ptr, i1)
			@table = external global double
			!0 = !{}
			!1 = !{!"branch_weights", i32 1, i32 9}
			;` + strings.Repeat("-", 300)))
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
