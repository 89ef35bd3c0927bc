package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// source is the declarations of one of ASO's generated packages.
type source struct {
	types map[string]ast.Expr
	// methods are by TYPE.METHOD.
	methods map[string]*ast.FuncDecl
	enums   map[string]bool
}

func readSource(folder string) (*source, error) {
	s := &source{types: map[string]ast.Expr{}, methods: map[string]*ast.FuncDecl{}, enums: map[string]bool{}}
	names, err := filepath.Glob(filepath.Join(folder, "*_gen.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			s.declare(declaration)
		}
	}
	return s, nil
}

func (s *source) declare(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv != nil {
			s.methods[typeName(d.Recv.List[0].Type)+"."+d.Name.Name] = d
		}
	case *ast.GenDecl:
		if spec, ok := d.Specs[0].(*ast.TypeSpec); ok {
			s.types[spec.Name.Name] = spec.Type
			s.enums[spec.Name.Name] = strings.Contains(d.Doc.Text(), "+kubebuilder:validation:Enum")
		}
	}
}

// member is a field of a Go struct.
type member struct {
	goName, jsonName string
	typ              ast.Expr
	tag              reflect.StructTag
	required         bool
}

// members lists the named fields of a struct, and is nil for any other type.
func (s *source) members(name string) (all []member) {
	declared, ok := s.types[name].(*ast.StructType)
	if !ok {
		return nil
	}
	for _, f := range declared.Fields.List {
		if len(f.Names) == 0 || f.Tag == nil {
			continue
		}
		m := member{goName: f.Names[0].Name, typ: f.Type, tag: reflect.StructTag(strings.Trim(f.Tag.Value, "`"))}
		m.jsonName, _, _ = strings.Cut(m.tag.Get("json"), ",")
		m.required = strings.Contains(f.Doc.Text(), "+kubebuilder:validation:Required")
		all = append(all, m)
	}
	return all
}

func (s *source) member(typ, goName string) (member, bool) {
	for _, m := range s.members(typ) {
		if m.goName == goName {
			return m, true
		}
	}
	return member{}, false
}

// underlying takes off pointers, and the names of types that are not structs.
func (s *source) underlying(typ ast.Expr) ast.Expr {
	if pointer, ok := typ.(*ast.StarExpr); ok {
		return s.underlying(pointer.X)
	}
	declared := s.types[typeName(typ)]
	if _, isStruct := declared.(*ast.StructType); declared == nil || isStruct {
		return typ
	}
	return s.underlying(declared)
}

// typeName is a type's name without its pointer, such as genruntime.SecretReference.
func typeName(typ ast.Expr) string {
	if pointer, ok := typ.(*ast.StarExpr); ok {
		typ = pointer.X
	}
	return strings.Join(chain(typ), ".")
}

// chain is the names in an expression such as a.b.c, or nil for any other.
func chain(node ast.Node) []string {
	switch e := node.(type) {
	case *ast.Ident:
		return []string{e.Name}
	case *ast.SelectorExpr:
		if before := chain(e.X); before != nil {
			return append(before, e.Sel.Name)
		}
	}
	return nil
}

// literals lists the strings written in a piece of code.
func literals(code ast.Node) (texts []string) {
	for node := range ast.Preorder(code) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // It was parsed.
			texts = append(texts, text)
		}
	}
	return texts
}

// mentions reports whether a piece of code uses a name.
func mentions(code ast.Node, name string) bool {
	for node := range ast.Preorder(code) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

func receiver(method *ast.FuncDecl) string { return method.Recv.List[0].Names[0].Name }

// copied is an assignment between two variables, by the paths of Go names within them.
type copied struct{ from, to []string }

// copies follows a generated conversion, which reads one field of a variable and
// then assigns what it made of it to a field of another, before it reads the next.
func copies(method *ast.FuncDecl, from, to string) (all []copied) {
	var last []string
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			if names := chain(n); len(names) > 1 && names[0] == from {
				last = slices.DeleteFunc(names[1:], func(name string) bool { return name == "DeepCopy" })
				return false
			}
		case *ast.AssignStmt:
			ast.Inspect(n.Rhs[0], visit)
			if names := chain(n.Lhs[0]); len(names) > 1 && names[0] == to && last != nil && !isWrapper(n.Rhs[0]) {
				all = append(all, copied{last, names[1:]})
				last = nil
			}
			return false
		}
		return true
	}
	ast.Inspect(method.Body, visit)
	return all
}

// isWrapper finds &T{}, which makes the object that flattened fields go into.
func isWrapper(e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok {
		_, ok = address.X.(*ast.CompositeLit)
		return ok
	}
	return false
}

var rightsMarker = regexp.MustCompile(`(?s)kubebuilder:rbac:groups=([\w.]+),resources=(\w+),.*?\ntype (\w+) struct`)

// readPlurals gives the plural of each KIND.GROUP, in lower case. Only the
// markers for RBAC, on the versions that ASO stores, spell them.
func readPlurals(module string) (map[string]string, error) {
	names, err := filepath.Glob(filepath.Join(module, "api", "*", "v*", "storage", "*_types_gen.go"))
	if err != nil {
		return nil, err
	}
	plurals := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if found := rightsMarker.FindSubmatch(text); found != nil {
			plurals[strings.ToLower(string(found[3])+"."+string(found[1]))] = string(found[2])
		}
	}
	return plurals, nil
}
