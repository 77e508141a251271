package irread

import (
	"fmt"
	"math"

	"github.com/llc-go/llc-go/internal/ir"
)

// FailAt abandons the reading; Catch turns the panic into a result.
func FailAt(pos int, format string, args ...any) {
	panic(&ir.Error{Pos: ir.Pos(pos), Message: fmt.Sprintf(format, args...)})
}

// Catch is deferred by a function that may fail.
func Catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *ir.Error:
		*err = fault
	default:
		panic(fault)
	}
}

// Refuse reports valid input that is not served.
func Refuse(pos int, what string) { FailAt(pos, "%s is not supported", what) }

// CheckFileSize makes sure that every place in src fits an ir.Pos and an int.
func CheckFileSize(src []byte) {
	if len(src) > math.MaxInt32 {
		FailAt(0, "the input is past the limit of 2 GiB")
	}
}
