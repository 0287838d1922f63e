package gen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen/spec"
)

// handler is what a pool calls, with its types.
type handler struct {
	name     string     // the function, or the method
	receiver types.Type // nil for a function
	task     types.Type
	result   types.Type // nil if there is none
	context  bool       // it takes one
	fails    bool       // it returns an error
}

var errorType = types.Universe.Lookup("error").Type()

const handlerShape = "func([context.Context,] T) [R] [error]"

// lookup finds a function, or a method with the receiver type that it needs.
func (pkg *userPackage) lookup(name string) (f *types.Func, receiver types.Type, err error) {
	first, method, isMethod := strings.Cut(name, ".")
	obj := pkg.types.Scope().Lookup(first)
	if obj == nil {
		return nil, nil, fmt.Errorf("is not declared in this package, outside its tests%s", pkg.suggest(name))
	}
	if isMethod {
		if _, ok := obj.(*types.TypeName); !ok {
			return nil, nil, fmt.Errorf("needs %s to be a type", first)
		}
		receiver = obj.Type()
		if generic, ok := receiver.(interface{ TypeParams() *types.TypeParamList }); ok && generic.TypeParams().Len() > 0 {
			return nil, nil, errors.New("belongs to a generic type; name an alias of one instance of it")
		}
		if obj, _, _ = types.LookupFieldOrMethod(receiver, false, pkg.types, method); obj == nil {
			receiver = types.NewPointer(receiver)
			obj, _, _ = types.LookupFieldOrMethod(receiver, false, pkg.types, method)
		}
		if obj == nil {
			return nil, nil, fmt.Errorf("is not a method of %s%s", first, pkg.suggest(name))
		}
	}
	f, ok := obj.(*types.Func)
	switch {
	case !ok:
		return nil, nil, errors.New("is not a function or a method")
	case f.Pkg() != pkg.types:
		return nil, nil, errors.New("is declared in another package; wrap it in one of this package")
	case f.Signature().TypeParams().Len() > 0:
		return nil, nil, errors.New("is generic; wrap one instance of it in a plain function")
	case strings.Contains(f.Signature().String(), "invalid type"):
		return nil, nil, fmt.Errorf("has a signature that does not compile%s", pkg.problemNear(f))
	case !pkg.hasOneSignature(name):
		return nil, nil, errors.New("has different signatures on different platforms; give the types that differ a name")
	}
	return f, receiver, nil
}

func (pkg *userPackage) suggest(name string) string {
	var names []string
	for _, declared := range pkg.types.Scope().Names() {
		switch obj := pkg.types.Scope().Lookup(declared).(type) {
		case *types.Func:
			names = append(names, declared)
		case *types.TypeName:
			for method := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
				names = append(names, declared+"."+method.Obj().Name())
			}
		}
	}
	if i := slices.IndexFunc(names, func(method string) bool { return strings.HasSuffix(method, "."+name) }); i >= 0 {
		name = names[i]
	}
	return spec.Suggest(name, names)
}

// problemNear returns the type error in f's declaration or, failing that, the first of an import.
func (pkg *userPackage) problemNear(f *types.Func) string {
	i := slices.IndexFunc(pkg.problems, func(e types.Error) bool { return f.Scope() != nil && f.Scope().Contains(e.Pos) })
	if i < 0 {
		i = slices.IndexFunc(pkg.problems, func(e types.Error) bool { return strings.Contains(e.Msg, "could not import") })
	}
	if len(pkg.problems) == 0 {
		return "; if it names a C type, declare a Go type for that"
	}
	return ": " + strings.Join(strings.Fields(pkg.problems[max(i, 0)].Error()), " ")
}

func (pkg *userPackage) describe(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == pkg.types {
			return ""
		}
		return other.Name()
	})
}

func (pkg *userPackage) handler(name string) (h handler, err error) {
	f, receiver, err := pkg.lookup(name)
	if err != nil {
		return h, err
	}
	h = handler{name: f.Name(), receiver: receiver}
	params, results := slices.Collect(f.Signature().Params().Variables()), slices.Collect(f.Signature().Results().Variables())
	if h.context = len(params) > 0 && isContext(params[0].Type()); h.context {
		params = params[1:]
	}
	if h.fails = len(results) > 0 && isError(results[len(results)-1].Type()); h.fails {
		results = results[:len(results)-1]
	}
	if len(params) == 0 {
		return h, fmt.Errorf("has no parameter for the task; it must be a %s", handlerShape)
	}
	if last := len(results) - 1; last >= 0 && !h.fails && types.AssignableTo(results[last].Type(), errorType) {
		return h, fmt.Errorf("returns %s, whose failures the pool would take for results; return error instead", pkg.describe(results[last].Type()))
	}
	if len(params) != 1 || len(results) > 1 || f.Signature().Variadic() {
		return h, fmt.Errorf("is a %s; it must be a %s", pkg.describe(f.Signature()), handlerShape)
	}
	if h.task = params[0].Type(); len(results) == 1 {
		h.result = results[0].Type()
	}
	return h, nil
}

func (pkg *userPackage) checkOrder(name string, task types.Type) error {
	f, _, err := pkg.lookup(name)
	if err != nil {
		return err
	}
	param := types.NewParam(0, nil, "", task)
	want := types.NewSignatureType(nil, nil, nil, types.NewTuple(param, param), types.NewTuple(types.NewParam(0, nil, "", types.Typ[types.Int])), false)
	if !types.Identical(f.Signature(), want) {
		return fmt.Errorf("is a %s; it must be a %s", pkg.describe(f.Signature()), pkg.describe(want))
	}
	return nil
}

func isContext(t types.Type) bool { return types.Unalias(t).String() == "context.Context" }
func isError(t types.Type) bool   { return types.Identical(t, errorType) }

// refusesNil reports whether a nil of this type is a mistake. A nil slice or map is just an empty one.
func refusesNil(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Signature, *types.Interface, *types.Chan:
		return true
	default:
		return false
	}
}
