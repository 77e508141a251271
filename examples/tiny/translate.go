package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

var zero = constant.NewInt(types.I64, 0)

// translator keeps the first error and goes on, so that its methods need return none.
type translator struct {
	files     *token.FileSet
	err       error
	functions map[string]*ir.Func

	function  *ir.Func
	block     *ir.Block // receives the next instruction
	variables map[string]*ir.InstAlloca
}

func translate(name, text string) (*ir.Module, error) {
	m := ir.NewModule()
	t := &translator{files: token.NewFileSet(), functions: map[string]*ir.Func{"print": definePrint(m)}}
	// The directive keeps the added clause out of the positions in messages.
	file, err := parser.ParseFile(t.files, "", "package p\n//line "+name+":1:1\n"+strings.TrimPrefix(text, "\ufeff"), 0)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		t.declare(m, declaration)
	}
	start := t.functions["main"]
	if t.err != nil {
		return nil, t.err
	} else if start == nil || len(start.Params) > 0 {
		return nil, fmt.Errorf("%s: there is no func main()", name)
	}
	for _, declaration := range file.Decls {
		t.define(declaration.(*ast.FuncDecl))
	}
	entry := m.NewFunc("main", types.I32).NewBlock("")
	entry.NewRet(entry.NewTrunc(entry.NewCall(start), types.I32))
	return m, t.err
}

func definePrint(m *ir.Module) *ir.Func {
	printf := m.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	printf.Sig.Variadic = true
	format := m.NewGlobalDef("format", constant.NewCharArrayFromString("%lld\n\x00"))
	format.Linkage, format.Immutable = enum.LinkagePrivate, true
	f := m.NewFunc("tiny.print", types.I64, ir.NewParam("n", types.I64))
	b := f.NewBlock("")
	b.NewCall(printf, b.NewBitCast(format, types.I8Ptr), f.Params[0])
	b.NewRet(zero)
	return f
}

func (t *translator) fail(at ast.Node, format string, args ...any) value.Value {
	if t.err == nil {
		t.err = fmt.Errorf("%s: %s", t.files.Position(at.Pos()), fmt.Sprintf(format, args...))
	}
	return zero
}

func (t *translator) declare(m *ir.Module, declaration ast.Decl) {
	f, ok := declaration.(*ast.FuncDecl)
	if !ok || f.Body == nil || f.Recv != nil || t.functions[f.Name.Name] != nil {
		t.fail(declaration, "want a function with a body and a new name")
		return
	}
	var params []*ir.Param
	for _, field := range f.Type.Params.List {
		// To Go's parser, a parameter without a type is a type without a name.
		if name, ok := field.Type.(*ast.Ident); ok && field.Names == nil {
			params = append(params, ir.NewParam(name.Name, types.I64))
		} else {
			t.fail(field, "a parameter is a name alone")
		}
	}
	t.functions[f.Name.Name] = m.NewFunc("tiny."+f.Name.Name, types.I64, params...)
}

func (t *translator) define(f *ast.FuncDecl) {
	t.function, t.variables = t.functions[f.Name.Name], map[string]*ir.InstAlloca{}
	t.block = t.function.NewBlock("")
	for _, param := range t.function.Params {
		t.newVariable(param.LocalName, param)
	}
	t.statement(f.Body)
	t.block.NewRet(zero)
}

// newVariable puts the slot in the entry block, so that a loop does not grow the stack.
func (t *translator) newVariable(name string, initial value.Value) {
	t.variables[name] = t.function.Blocks[0].NewAlloca(types.I64)
	t.block.NewStore(initial, t.variables[name])
}

func (t *translator) statement(statement ast.Stmt) {
	switch s := statement.(type) {
	case nil:
	case *ast.BlockStmt:
		defer t.scope()()
		for _, inner := range s.List {
			t.statement(inner)
		}
	case *ast.ExprStmt:
		t.expression(s.X)
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.ReturnStmt:
		if len(s.Results) != 1 {
			t.fail(s, "return takes one value")
			return
		}
		t.block.NewRet(t.expression(s.Results[0]))
		t.block = t.function.NewBlock("")
	case *ast.IfStmt:
		defer t.scope()()
		t.statement(s.Init)
		then, otherwise, done := t.function.NewBlock(""), t.function.NewBlock(""), t.function.NewBlock("")
		t.branch(s.Cond, then, otherwise)
		t.fill(then, done, s.Body)
		t.fill(otherwise, done, s.Else)
		t.block = done
	case *ast.ForStmt:
		defer t.scope()()
		t.statement(s.Init)
		test, body, done := t.function.NewBlock(""), t.function.NewBlock(""), t.function.NewBlock("")
		t.block.NewBr(test)
		t.block = test
		t.branch(s.Cond, body, done)
		t.fill(body, test, s.Body, s.Post)
		t.block = done
	default:
		t.fail(s, "the language has no such statement")
	}
}

// scope returns a function that forgets the variables made since.
func (t *translator) scope() func() {
	outer := maps.Clone(t.variables)
	return func() { t.variables = outer }
}

func (t *translator) fill(block, next *ir.Block, statements ...ast.Stmt) {
	t.block = block
	for _, s := range statements {
		t.statement(s)
	}
	t.block.NewBr(next)
}

func (t *translator) branch(condition ast.Expr, yes, no *ir.Block) {
	if condition == nil {
		t.block.NewBr(yes)
		return
	}
	t.block.NewCondBr(t.block.NewICmp(enum.IPredNE, t.expression(condition), zero), yes, no)
}

func (t *translator) assign(s *ast.AssignStmt) {
	switch name, ok := s.Lhs[0].(*ast.Ident); {
	case !ok || len(s.Lhs) != 1 || len(s.Rhs) != 1 || s.Tok != token.DEFINE && s.Tok != token.ASSIGN:
		t.fail(s, "want name := value, or name = value")
	case s.Tok == token.DEFINE:
		t.newVariable(name.Name, t.expression(s.Rhs[0]))
	case t.variables[name.Name] == nil:
		t.fail(name, "unknown variable %s", name)
	default:
		t.block.NewStore(t.expression(s.Rhs[0]), t.variables[name.Name])
	}
}

func (t *translator) expression(expression ast.Expr) value.Value {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.BasicLit:
		n, err := strconv.ParseInt(e.Value, 0, 64)
		if err != nil {
			return t.fail(e, "%s is no 64-bit integer", e.Value)
		}
		return constant.NewInt(types.I64, n)
	case *ast.Ident:
		if t.variables[e.Name] == nil {
			return t.fail(e, "unknown variable %s", e)
		}
		return t.block.NewLoad(types.I64, t.variables[e.Name])
	case *ast.BinaryExpr:
		return t.binary(e)
	case *ast.CallExpr:
		name, ok := e.Fun.(*ast.Ident)
		if !ok || t.functions[name.Name] == nil || len(t.functions[name.Name].Params) != len(e.Args) {
			return t.fail(e, "no such function takes %d arguments", len(e.Args))
		}
		args := make([]value.Value, len(e.Args))
		for i, arg := range e.Args {
			args[i] = t.expression(arg)
		}
		return t.block.NewCall(t.functions[name.Name], args...)
	}
	return t.fail(expression, "the language has no such expression")
}

var comparisons = map[token.Token]enum.IPred{
	token.EQL: enum.IPredEQ, token.NEQ: enum.IPredNE, token.LSS: enum.IPredSLT,
	token.LEQ: enum.IPredSLE, token.GTR: enum.IPredSGT, token.GEQ: enum.IPredSGE,
}

func (t *translator) binary(e *ast.BinaryExpr) value.Value {
	x, y := t.expression(e.X), t.expression(e.Y)
	switch e.Op {
	case token.ADD:
		return t.block.NewAdd(x, y)
	case token.SUB:
		return t.block.NewSub(x, y)
	case token.MUL:
		return t.block.NewMul(x, y)
	case token.QUO:
		return t.block.NewSDiv(x, y)
	case token.REM:
		return t.block.NewSRem(x, y)
	}
	if predicate, ok := comparisons[e.Op]; ok {
		return t.block.NewZExt(t.block.NewICmp(predicate, x, y), types.I64)
	}
	return t.fail(e, "the language has no operator %s", e.Op)
}
