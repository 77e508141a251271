version: "2"
linters:
  default: standard
  enable: [misspell, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [rela] # ELF's word
formatters:
  enable: [gofmt]
