package gen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
)

// state is the value that each worker has, and whose method the handler is.
type state struct {
	typ   spelling
	open  callee // makes one
	close callee // its name is empty if the value has no Close method
}

func (s state) equal(other state) bool {
	return slices.Equal(s.typ, other.typ) && s.open == other.open && s.close == other.close
}

const stateShape = "func([context.Context]) S [error]"

// statefulHandler is for the declaration of a state function. It returns the named handler as a method of that
// function's result, so that the pool has its receiver and its first type parameters from the function.
func (d declaration) statefulHandler(handlerName string, batches bool) (h handler, err error) {
	v := d.view
	method, err := v.lookup(handlerName)
	if err != nil {
		return h, fmt.Errorf("is built where the handler %w", err)
	}
	h, err = declaration{method, v, d.when}.handler(batches)
	if err != nil {
		return h, fmt.Errorf("is built where the handler %w", err)
	}
	open, params, results := split(d.Func)
	open.firstParam = len(d.ownerParams())
	if len(params) != 0 || len(results) != 1 {
		return h, d.wrongSignature(stateShape)
	}
	typ, syntax, args := results[0].Type(), v.signatureSyntax(d.function).Results, v.signatureArgs(d.function)
	ownerArgs, err := v.ownerArgsIn(typ, method)
	if err != nil {
		return h, err
	}
	closer, err := v.closerOf(typ)
	if err != nil {
		return h, err
	}
	h.state = state{typ: v.spellFields(syntax, args)[0], open: open, close: closer}
	written := typeArguments(syntax.List[0].Type)
	spelledArgs := make([]spelling, len(ownerArgs))
	for i, arg := range ownerArgs {
		if v.info.Uses[baseName(syntax.List[0].Type)] == method.owner {
			spelledArgs[i] = v.spell(written[i], args)
			continue
		}
		spelledArgs[i], err = v.spellInferred(arg, d.typeParams()) // the result is written as an alias
		if err != nil {
			return h, err
		}
	}
	own := h.typeParams[h.firstParam:]
	h.receiver, h.typeParams = d.receiverAndTypeParams()
	h.firstParam = len(h.typeParams)
	spelledArgs = append(spelledArgs, typeParamSpellings(h.firstParam + len(own))[h.firstParam:]...)
	h.task, h.result = h.task.with(spelledArgs), h.result.with(spelledArgs)
	for _, param := range own {
		h.typeParams = append(h.typeParams, typeParam{param.name, param.constraint.with(spelledArgs)})
	}
	return h, nil
}

// ownerArgsIn refuses a state that is neither the type whose method the handler
// is, nor a pointer to it. If that type is generic, it returns the state's type arguments.
func (v *view) ownerArgsIn(state types.Type, handler function) (args []types.Type, err error) {
	if handler.owner == nil {
		return nil, fmt.Errorf("returns %s, so the handler must be a method of that type, named as Type.method; %s is a function", v.describe(state), handler.Name())
	}
	value, owner := types.Unalias(state), handler.owner.Type()
	pointer, isPointer := value.(*types.Pointer)
	if isPointer && !types.Identical(value, owner) {
		value = types.Unalias(pointer.Elem())
	}
	if len(handler.ownerParams()) > 0 {
		_, isAlias := owner.(*types.Alias)
		if isAlias {
			return nil, errors.New("needs the handler to name its generic type itself, and not an alias of it")
		}
		named, isNamed := value.(*types.Named)
		if isNamed {
			value, args = named.Origin(), slices.Collect(named.TypeArgs().Types())
		}
	}
	if !types.Identical(value, owner) || v.methodOf(state, handler.Name()) == nil {
		return nil, fmt.Errorf("returns %s, and the handler is a method of %s; the handler must be a method of the state", v.describe(state), handler.owner.Name())
	}
	return args, nil
}

// methodOf returns a method that a variable of the type has, or nil.
func (v *view) methodOf(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, v.types, name)
	method, _ := obj.(*types.Func)
	return method
}

// closerOf returns a state's Close method, if it has one.
func (v *view) closerOf(state types.Type) (closer callee, err error) {
	method := v.methodOf(state, "Close")
	if method == nil {
		return closer, nil
	}
	closer, params, results := split(method)
	if len(params) != 0 || len(results) != 0 || isGeneric(method) {
		return closer, fmt.Errorf("returns %s, whose Close is a %s; the pool can call only a func([context.Context]) [error]",
			v.describe(state), v.describe(method.Signature()))
	}
	return closer, nil
}
