package llc_test

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/dominikbraun/graph"

	llc "github.com/llc-go/llc-go"
)

const square = `define i64 @square(i64 %x) {
  %y = mul i64 %x, %x
  ret i64 %y
}`

func ExampleCompile() {
	object, err := llc.Compile(context.Background(), []byte(square), llc.Options{Triple: "riscv64-linux-gnu", FileType: llc.Object})
	if err != nil {
		log.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Machine, file.Type)
	// Output: EM_RISCV ET_REL
}

func ExampleError() {
	src := []byte("define void @f() {\n  rett void\n}")
	_, err := llc.Compile(context.Background(), src, llc.Options{Name: "f.ll", Arch: "x86-64"})
	if fault, ok := errors.AsType[*llc.Error](err); ok {
		fmt.Println(fault.File, fault.Line, fault.Column)
	}
	// Output: f.ll 2 3
}

func ExampleDAG() {
	show := func(d llc.DAG) error {
		order, err := graph.TopologicalSort(d.Graph)
		for _, id := range order {
			if n, _ := d.Graph.Vertex(id); n.Operation == "mul" {
				fmt.Println(d.Function, d.Stage, n.Type, n.Operation, n.Operands[0] == n.Operands[1])
			}
		}
		return err
	}
	o := llc.Options{Arch: "x86-64", Dump: llc.Dump{Stages: []string{"built", "combined"}, Graph: show}}
	if _, err := llc.Compile(context.Background(), []byte(square), o); err != nil {
		log.Fatal(err)
	}
	// Output:
	// square built i64 mul true
	// square combined i64 mul true
}

func ExampleRuleFile() {
	const rules = `format 1
feature xsquare
inst MY_SQUARE d:gr32 <- x:gr32   means d = (mul x x)
  needs xsquare, !rv64
  form ".insn r 0x0b, 0, 2, {d}, {x}, zero" [0000010 00000 x:5 000 d:5 0001011]
`
	src := strings.ReplaceAll(square, "i64", "i32")
	o := llc.Options{Triple: "riscv32", Features: "+m,+xsquare", Patterns: []llc.RuleFile{{Name: "square.rules", Text: []byte(rules)}}}
	assembly, err := llc.Compile(context.Background(), []byte(src), o)
	fmt.Println(bytes.Contains(assembly, []byte(".insn")), err)
	// Output: true <nil>
}
