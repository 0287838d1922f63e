package gen

import (
	"fmt"
	"go/types"
)

// checkKey refuses a function that cannot give a task's key, and returns the key's type.
func checkKey(d declaration, task taskType) (key spelling, err error) {
	v, signature := d.view, d.Signature()
	wanted := fmt.Sprintf("func(%s) K", v.describe(task.typ))
	if signature.Params().Len() != 1 || signature.Results().Len() != 1 || signature.Variadic() {
		return nil, d.wrongSignature(wanted)
	}
	result := signature.Results().At(0).Type()
	switch {
	case isGeneric(d.Func):
		result, err = d.inferCall(task.typ, 1, wanted)
	case elementOf(task.typ) != nil && types.Identical(signature.Params().At(0).Type(), elementOf(task.typ)):
		err = fmt.Errorf("%w, or the pool needs batch if the handler's slice is several tasks", d.wrongSignature(wanted))
	case !types.Identical(signature.Params().At(0).Type(), task.typ):
		err = d.wrongSignature(wanted)
	}
	switch {
	case err != nil:
		return nil, err
	case !types.Comparable(result):
		return nil, fmt.Errorf("returns %s, which is not comparable; a key must be of a type that a map can have as its key", v.describe(result))
	case isGeneric(d.Func):
		return v.spellInferred(result, task.params)
	default:
		return v.spellFields(v.signatureSyntax(d.function).Results, v.signatureArgs(d.function))[0], nil
	}
}
