package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// handler is what a pool calls, with its types.
type handler struct {
	name       string // the function, or the method
	typeParams []typeParam
	receiver   *receiver // nil for a function
	task       spelling
	taskNil    nilness
	result     spelling // nil if there is none
	context    bool     // it takes one
	fails      bool     // it returns an error
}

// receiver is the value whose method a handler is.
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

const handlerShape = "func([context.Context,] T) [R] [error]"

// commonHandler returns the one handler that serves for all of its declarations.
func commonHandler(declarations []declaration) (common handler, err error) {
	for i, d := range declarations {
		h, err := d.handler()
		if err != nil {
			return h, err
		}
		if i == 0 {
			common = h
		}
		if !common.sameSignature(h) {
			return h, errors.New("has different signatures on different platforms; give the types that differ a name")
		}
		common.taskNil = common.taskNil.or(h.taskNil)
		if r := common.receiver; r != nil {
			r.pointer, r.ownerNil = r.pointer || h.receiver.pointer, r.ownerNil.or(h.receiver.ownerNil)
		}
	}
	return common, nil
}

func (h handler) sameSignature(other handler) bool {
	return h.context == other.context && h.fails == other.fails && slices.Equal(h.task, other.task) && slices.Equal(h.result, other.result) &&
		slices.EqualFunc(h.typeParams, other.typeParams, func(a, b typeParam) bool { return slices.Equal(a.constraint, b.constraint) })
}

func (d declaration) handler() (h handler, err error) {
	v := d.view
	err = v.checkCompiles(d.function)
	if err != nil {
		return h, err
	}
	params, results := slices.Collect(d.Signature().Params().Variables()), slices.Collect(d.Signature().Results().Variables())
	h = handler{
		name:    d.Name(),
		context: len(params) > 0 && isContext(params[0].Type()),
		fails:   len(results) > 0 && isError(results[len(results)-1].Type()),
	}
	if h.context {
		params = params[1:]
	}
	if h.fails {
		results = results[:len(results)-1]
	}
	switch last := len(results) - 1; {
	case len(params) == 0:
		return h, fmt.Errorf("has no parameter for the task; it must be a %s", handlerShape)
	case last >= 0 && !h.fails && types.AssignableTo(results[last].Type(), errorType):
		return h, fmt.Errorf("returns %s, whose failures the pool would take for results; return error instead", v.describe(results[last].Type()))
	case len(params) != 1 || len(results) > 1 || d.Signature().Variadic():
		return h, fmt.Errorf("is a %s; it must be a %s", v.describe(d.Signature()), handlerShape)
	}

	syntax, args := v.signatureSyntax(d.function), v.signatureArgs(d.function)
	h.task, h.taskNil = v.spellFields(syntax.Params, args)[syntax.Params.NumFields()-1], d.nilnessOf(params[0].Type())
	if len(results) == 1 {
		h.result = v.spellFields(syntax.Results, args)[0]
	}
	own, list := typeParamSpellings(len(d.typeParams())), syntax.TypeParams
	if d.owner != nil {
		list = v.typeSyntax(d.owner).TypeParams
		h.receiver = &receiver{name: d.receiverName(), owner: instance(d.owner.Name(), own), ownerNil: d.nilnessOf(d.ownerType()), pointer: d.pointer}
	}
	for i, constraint := range v.spellFields(list, own) {
		h.typeParams = append(h.typeParams, typeParam{d.typeParams()[i].Obj().Name(), constraint})
	}
	return h, nil
}

func (d declaration) receiverName() string {
	method, ok := d.view.declarationAt(d.Pos()).(*ast.FuncDecl)
	if !ok || method.Recv.List[0].Names == nil {
		return ""
	}
	return method.Recv.List[0].Names[0].Name
}

// taskType is for a declaration that has passed as a handler.
func (f function) taskType() types.Type {
	params := f.Signature().Params()
	return params.At(params.Len() - 1).Type()
}

func isContext(t types.Type) bool { return types.Unalias(t).String() == "context.Context" }
func isError(t types.Type) bool   { return types.Identical(t, errorType) }
