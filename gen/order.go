package gen

import "go/types"

// checkOrder refuses a function that cannot compare two tasks. Its result needs no spelling.
func checkOrder(d declaration, task taskType) (none spelling, err error) {
	param, result := types.NewParam(0, nil, "", task.typ), types.NewParam(0, nil, "", types.Typ[types.Int])
	want := types.NewSignatureType(nil, nil, nil, types.NewTuple(param, param), types.NewTuple(result), false)
	fits := types.Identical(d.Signature(), want)
	if isGeneric(d.Func) {
		got, err := d.inferCall(task.typ, 2, d.view.describe(want))
		if err != nil {
			return none, err
		}
		fits = types.Identical(got, result.Type())
	}
	if !fits {
		return none, d.wrongSignature(d.view.describe(want))
	}
	return none, nil
}
