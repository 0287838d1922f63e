package gen

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
)

// spellInferred spells a type that stands in no signature: the result of a
// generic key function, or the element of a named slice type. Params are the pool's type parameters.
func (v *view) spellInferred(t types.Type, params []*types.TypeParam) (spelling, error) {
	switch t := t.(type) {
	case *types.TypeParam:
		// Each instance of a generic type has new copies of its methods' parameters, so only their positions match.
		i := slices.IndexFunc(params, func(param *types.TypeParam) bool { return param.Obj().Pos() == t.Obj().Pos() })
		return spelling{{typeParam: i + 1}}, nil
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return v.spellName(types.Unsafe.Scope().Lookup("Pointer"), nil), nil
		}
		return words(t.Name()), nil
	case *types.Named:
		return v.spellInstance(t.Obj(), t.TypeArgs(), params)
	case *types.Alias:
		return v.spellInstance(t.Obj(), t.TypeArgs(), params)
	case *types.Pointer:
		return v.spellAfter(words("*"), t.Elem(), params)
	case *types.Slice:
		return v.spellAfter(words("[", "]"), t.Elem(), params)
	case *types.Array:
		return v.spellAfter(words("[", strconv.FormatInt(t.Len(), 10), "]"), t.Elem(), params)
	default:
		return nil, fmt.Errorf("leaves the pool to write the type %s; declare a name for it, and use that", v.describe(t))
	}
}

func (v *view) spellAfter(start spelling, t types.Type, params []*types.TypeParam) (spelling, error) {
	rest, err := v.spellInferred(t, params)
	return slices.Concat(start, rest), err
}

func (v *view) spellInstance(name *types.TypeName, args *types.TypeList, params []*types.TypeParam) (s spelling, err error) {
	if !name.Exported() && name.Pkg() != nil && name.Pkg() != v.types {
		return nil, fmt.Errorf("leaves the pool to write the type %s, which is not exported", v.describe(name.Type()))
	}
	s = v.spellName(name, nil)
	if args.Len() == 0 {
		return s, nil
	}
	s = append(s, words("[")...)
	for arg := range args.Types() {
		s, err = v.spellAfter(s, arg, params)
		if err != nil {
			return nil, err
		}
		s = append(s, words(",")...)
	}
	return append(s, words("]")...), nil
}
