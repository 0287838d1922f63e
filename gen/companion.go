package gen

import (
	"errors"
	"fmt"
	"go/build/constraint"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// companion is a function that a pool calls on its tasks besides the handler: an order or a key.
type companion struct {
	name     string   // the function, or the method
	isMethod bool     // of the pool's receiver
	pointer  bool     // the method needs a pointer to that
	result   spelling // of a key
	when     constraint.Expr
}

// taskType is the type of a pool's tasks, with the pool's type parameters, which it may mention.
type taskType struct {
	typ    types.Type
	params []*types.TypeParam
}

// companionCheck sees to a companion's signature, and may return the spelling of its result.
type companionCheck func(declaration, taskType) (spelling, error)

// builtWith returns the named function or method as it is wherever it is built together with one of
// the handler's declarations, and the constraint under which it exists at all.
func (pkg *userPackage) builtWith(name string, handlers []declaration) (together []declaration, when constraint.Expr, err error) {
	declarations, err := pkg.declarations(name)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range declarations {
		for _, h := range handlers {
			v, err := pkg.viewWhen(both(h.when, d.when))
			if err != nil {
				return nil, nil, err
			}
			if v == nil {
				continue
			}
			f, err := v.lookup(name)
			if err == nil {
				err = v.checkCompiles(f)
			}
			if err != nil {
				return nil, nil, err
			}
			together = append(together, declaration{f, v, both(h.when, d.when)})
		}
	}
	when = anyOf(declarations)
	if together == nil {
		return nil, nil, fmt.Errorf("is never built together with the handler: it needs %s, and the handler needs %s", when, anyOf(handlers))
	}
	return together, when, nil
}

// companion checks the function that a key of the spec names, on every platform that builds it with the handler.
func (pkg *userPackage) companion(p *pool, key, name string, handlers []declaration, check companionCheck) (c companion, err error) {
	declarations, when, err := pkg.builtWith(name, handlers)
	if err != nil {
		return c, err
	}
	for i, d := range declarations {
		root, task, err := d.view.rootAndTask(p)
		if err != nil {
			return c, err
		}
		err = d.checkOwner(root, key, p.rootKey())
		if err != nil {
			return c, err
		}
		result, err := check(d, task)
		if err != nil {
			return c, err
		}
		if i > 0 && !slices.Equal(result, c.result) {
			return c, errSignaturesDiffer
		}
		c = companion{name: d.Name(), isMethod: d.owner != nil, pointer: c.pointer || d.pointer, result: result, when: when}
	}
	return c, nil
}

// rootKey returns the key that names the function from which the pool has its receiver.
func (p *pool) rootKey() string {
	if p.State != "" {
		return "state"
	}
	return "handler"
}

// rootAndTask returns the function that rootKey speaks of, and the task type.
func (v *view) rootAndTask(p *pool) (root function, task taskType, err error) {
	root, err = v.lookup(p.Handler)
	if err != nil {
		return root, task, fmt.Errorf("is built where the handler %w", err)
	}
	handler := root.Func
	if p.State != "" {
		root, err = v.lookup(p.State)
		if err != nil {
			return root, task, fmt.Errorf("is built where the state %w", err)
		}
		handler = v.methodOf(root.Signature().Results().At(0).Type(), handler.Name())
	}
	params := handler.Signature().Params()
	task = taskType{params.At(params.Len() - 1).Type(), root.typeParams()}
	if p.State != "" {
		task.params = append(task.params, ownParams(handler)...)
	}
	if p.HasBatch {
		task.typ = elementOf(task.typ)
	}
	return root, task, nil
}

// checkOwner refuses a method that is not one of the pool's receiver.
func (f function) checkOwner(root function, key, rootKey string) error {
	switch {
	case f.owner == nil:
		return nil
	case root.owner == nil:
		return fmt.Errorf("is a method, and the %s is not; make both methods of one type, or make the %s a function", rootKey, key)
	case !types.Identical(f.ownerType(), root.ownerType()):
		return fmt.Errorf("is not a method of the %s's receiver, %s", rootKey, root.owner.Name())
	default:
		return nil
	}
}

// inferCall has go/types infer the type arguments of a generic function or method, on the call
// with that many tasks that the pool will make. It returns the type of that call.
func (d declaration) inferCall(task types.Type, tasks int, wanted string) (types.Type, error) {
	scratch := types.NewPackage(d.view.types.Path(), d.view.types.Name())
	taskName := local("task", d.Name())
	scratch.Scope().Insert(types.NewFunc(0, scratch, d.Name(), d.Signature()))
	scratch.Scope().Insert(types.NewVar(0, scratch, taskName, task))
	call, err := types.Eval(token.NewFileSet(), scratch, token.NoPos, d.Name()+"("+strings.Repeat(taskName+",", tasks)+")")
	problem, failed := errors.AsType[types.Error](err)
	if failed {
		cause := strings.TrimSuffix(oneLine(problem.Msg), " (declared at -)") // the scratch package has no files to point at
		return nil, fmt.Errorf("cannot be called as a %s: %s", wanted, cause)
	}
	return call.Type, err
}

// wrongSignature says what a function must be instead.
func (d declaration) wrongSignature(wanted string) error {
	return fmt.Errorf("is a %s; it must be a %s", d.view.describe(d.Signature()), wanted)
}
