package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// callee is a function or a method that a pool calls.
type callee struct {
	name    string
	context bool // it takes one first
	fails   bool // it returns an error last
	// Its own type parameters are those of the pool from firstParam on.
	firstParam, ownParams int
}

// split returns a function's parameters and results, less the context and the error.
func split(f *types.Func) (c callee, params, results []*types.Var) {
	params, results = slices.Collect(f.Signature().Params().Variables()), slices.Collect(f.Signature().Results().Variables())
	c = callee{
		name:      f.Name(),
		context:   len(params) > 0 && isContext(params[0].Type()),
		fails:     len(results) > 0 && isError(results[len(results)-1].Type()),
		ownParams: len(ownParams(f)),
	}
	if c.context {
		params = params[1:]
	}
	if c.fails {
		results = results[:len(results)-1]
	}
	return c, params, results
}

// handler is what a pool calls for its tasks, with its types. In a pool with
// state, the receiver and the first type parameters are those of the state function.
type handler struct {
	callee
	typeParams []typeParam
	receiver   *receiver // nil for a function
	state      state
	task       spelling // of one task, even in a batch
	taskNil    nilness
	result     spelling // the same; nil if there is none
}

// receiver is the value that a pool is given, and whose method its handler or its state function is.
type receiver struct {
	name     string // what the method calls it, if anything
	owner    spelling
	ownerNil nilness
	pointer  bool // the pool holds a pointer to the owner
}

func (r *receiver) spelling() spelling {
	if r.pointer {
		return append(words("*"), r.owner...)
	}
	return r.owner
}

func (r *receiver) nilness() nilness {
	if r.pointer {
		return nilable
	}
	return r.ownerNil
}

var errorType = types.Universe.Lookup("error").Type()

const (
	handlerShape = "func([context.Context,] T) [R] [error]"
	batchShape   = "func([context.Context,] []T) [[]R] [error], since the pool has batch"
)

var errSignaturesDiffer = errors.New("has different signatures on different platforms; give the types that differ a name")

// commonHandler returns the one handler that serves for all of its declarations.
func commonHandler(declarations []declaration, read func(declaration) (handler, error)) (common handler, err error) {
	for i, d := range declarations {
		h, err := read(d)
		if err != nil {
			return h, err
		}
		if i == 0 {
			common = h
		}
		if !common.sameSignature(h) {
			return h, errSignaturesDiffer
		}
		common.taskNil = common.taskNil.or(h.taskNil)
		if r := common.receiver; r != nil {
			r.pointer, r.ownerNil = r.pointer || h.receiver.pointer, r.ownerNil.or(h.receiver.ownerNil)
		}
	}
	return common, nil
}

func (h handler) sameSignature(other handler) bool {
	return h.callee == other.callee && h.state.equal(other.state) && slices.Equal(h.task, other.task) && slices.Equal(h.result, other.result) &&
		slices.EqualFunc(h.typeParams, other.typeParams, func(a, b typeParam) bool { return slices.Equal(a.constraint, b.constraint) })
}

// handler reads the declaration as that of a handler of single tasks, or of batches.
func (d declaration) handler(batches bool) (h handler, err error) {
	v, shape := d.view, handlerShape
	if batches {
		shape = batchShape
	}
	err = v.checkCompiles(d.function)
	if err != nil {
		return h, err
	}
	var params, results []*types.Var
	h.callee, params, results = split(d.Func)
	h.firstParam = len(d.ownerParams())
	switch last := len(results) - 1; {
	case len(params) == 0:
		return h, fmt.Errorf("has no parameter for the task; it must be a %s", shape)
	case last >= 0 && !h.fails && holdsFailures(results[last].Type(), batches):
		return h, fmt.Errorf("returns %s, whose failures the pool would take for results; return error instead", v.describe(results[last].Type()))
	case len(params) != 1 || len(results) > 1 || d.Signature().Variadic():
		return h, d.wrongSignature(shape)
	case batches && slices.ContainsFunc(slices.Concat(params, results), func(v *types.Var) bool { return elementOf(v.Type()) == nil }):
		return h, d.wrongSignature(shape)
	}

	syntax, args, task := v.signatureSyntax(d.function), v.signatureArgs(d.function), params[0].Type()
	h.task = v.spellFields(syntax.Params, args)[syntax.Params.NumFields()-1]
	if len(results) == 1 {
		h.result = v.spellFields(syntax.Results, args)[0]
	}
	if batches {
		task = elementOf(task)
		h.task, err = d.spellElement(h.task, task)
		if err == nil && h.result != nil {
			h.result, err = d.spellElement(h.result, elementOf(results[0].Type()))
		}
	}
	h.taskNil = d.nilnessOf(task)
	h.receiver, h.typeParams = d.receiverAndTypeParams()
	return h, err
}

// holdsFailures reports whether a result is an error of some type or, for a batch, a slice of them.
func holdsFailures(result types.Type, batches bool) bool {
	element := elementOf(result)
	return types.AssignableTo(result, errorType) || batches && element != nil && types.AssignableTo(element, errorType)
}

// elementOf returns the element type of a slice, or nil if the type is not one.
func elementOf(t types.Type) types.Type {
	slice, isSlice := t.Underlying().(*types.Slice)
	if !isSlice {
		return nil
	}
	return slice.Elem()
}

// spellElement spells the element type of a slice whose own spelling is known.
func (d declaration) spellElement(slice spelling, element types.Type) (spelling, error) {
	if slice[0].text == "[" {
		return slice[len("[]"):], nil
	}
	return d.view.spellInferred(element, d.typeParams())
}

func (d declaration) receiverAndTypeParams() (r *receiver, params []typeParam) {
	v := d.view
	constraints := v.spellFields(v.signatureSyntax(d.function).TypeParams, v.signatureArgs(d.function))
	if d.owner != nil {
		args := typeParamSpellings(len(d.ownerParams()))
		constraints = append(v.spellFields(v.typeSyntax(d.owner).TypeParams, args), constraints...)
		r = &receiver{name: d.receiverName(), owner: instance(d.owner.Name(), args), ownerNil: d.nilnessOf(d.ownerType()), pointer: d.pointer}
	}
	for i, constraint := range constraints {
		params = append(params, typeParam{d.typeParams()[i].Obj().Name(), constraint})
	}
	return r, params
}

func (d declaration) receiverName() string {
	method, ok := d.view.declarationAt(d.Pos()).(*ast.FuncDecl)
	if !ok || method.Recv.List[0].Names == nil {
		return ""
	}
	return method.Recv.List[0].Names[0].Name
}

func isContext(t types.Type) bool { return types.Unalias(t).String() == "context.Context" }
func isError(t types.Type) bool   { return types.Identical(t, errorType) }
