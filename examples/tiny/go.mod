module github.com/llc-go/llc-go/examples/tiny

go 1.26.0

require (
	github.com/llc-go/llc-go v0.0.0
	github.com/llir/llvm v0.3.6
)

require (
	github.com/dominikbraun/graph v0.23.0 // indirect
	github.com/mewmew/float v0.0.0-20201204173432-505706aa38fa // indirect
	github.com/pkg/errors v0.9.1 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/llc-go/llc-go => ../..
