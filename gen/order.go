package gen

import (
	"errors"
	"fmt"
	"go/build/constraint"
	"go/token"
	"go/types"
)

// order is what a priority queue calls to compare tasks.
type order struct {
	name     string // the function, or the method
	isMethod bool   // of the handler's receiver
	pointer  bool   // the method needs a pointer to that
	when     constraint.Expr
}

// order checks the named function or method against each declaration of the handler that is built with it.
func (pkg *userPackage) order(name, handlerName string, handlers []declaration) (o order, err error) {
	declarations, err := pkg.declarations(name)
	if err != nil {
		return o, err
	}
	o.when = anyOf(declarations)
	for _, d := range declarations {
		for _, h := range handlers {
			v, err := pkg.viewWhen(both(h.when, d.when))
			if err != nil {
				return o, err
			}
			if v == nil {
				continue
			}
			f, err := v.checkOrder(name, handlerName)
			if err != nil {
				return o, err
			}
			o.name, o.isMethod, o.pointer = f.Name(), f.owner != nil, o.pointer || f.pointer
		}
	}
	if o.name == "" {
		return o, fmt.Errorf("is never built together with the handler: it needs %s, and the handler needs %s", o.when, anyOf(handlers))
	}
	return o, nil
}

func (v *view) checkOrder(name, handlerName string) (f function, err error) {
	h, err := v.lookup(handlerName)
	if err != nil {
		return f, fmt.Errorf("is built where the handler %w", err)
	}
	f, err = v.lookup(name)
	if err != nil {
		return f, err
	}
	err = v.checkCompiles(f)
	if err != nil {
		return f, err
	}
	param := types.NewParam(0, nil, "", h.taskType())
	want := types.NewSignatureType(nil, nil, nil, types.NewTuple(param, param), types.NewTuple(types.NewParam(0, nil, "", types.Typ[types.Int])), false)
	switch {
	case f.owner != nil && h.owner == nil:
		return f, errors.New("is a method, and the handler is not; make both methods of one type, or make the order a function")
	case f.owner != nil && !types.Identical(f.ownerType(), h.ownerType()):
		return f, fmt.Errorf("is not a method of the handler's receiver, %s", h.owner.Name())
	case f.owner == nil && len(f.typeParams()) > 0:
		return f, v.checkGenericOrder(f, h.taskType(), want)
	case !types.Identical(f.Signature(), want):
		return f, fmt.Errorf("is a %s; it must be a %s", v.describe(f.Signature()), v.describe(want))
	}
	return f, nil
}

// checkGenericOrder has go/types infer the type arguments, on the call that the pool will make.
func (v *view) checkGenericOrder(f function, task types.Type, want *types.Signature) error {
	scratch := types.NewPackage(v.types.Path(), v.types.Name())
	taskName := local("task", f.Name())
	scratch.Scope().Insert(types.NewFunc(0, scratch, f.Name(), f.Signature()))
	scratch.Scope().Insert(types.NewVar(0, scratch, taskName, task))
	call, err := types.Eval(token.NewFileSet(), scratch, token.NoPos, fmt.Sprintf("%s(%s, %[2]s)", f.Name(), taskName))
	problem, failed := errors.AsType[types.Error](err)
	switch {
	case failed:
		return fmt.Errorf("cannot be called as a %s: %s", v.describe(want), oneLine(problem.Msg))
	case err != nil:
		return err
	case !types.Identical(call.Type, types.Typ[types.Int]):
		return fmt.Errorf("is a %s; it must be a %s", v.describe(f.Signature()), v.describe(want))
	}
	return nil
}
