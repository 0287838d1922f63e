package gen

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
)

// spellInferred spells a type that stands in no signature: the result of a
// generic key function, or the element of a named slice type.
func (v *view) spellInferred(t types.Type) (spelling, error) {
	switch t := t.(type) {
	case *types.TypeParam:
		return spelling{{typeParam: t.Index() + 1}}, nil
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return v.spellName(types.Unsafe.Scope().Lookup("Pointer"), nil), nil
		}
		return words(t.Name()), nil
	case *types.Named:
		return v.spellInstance(t.Obj(), t.TypeArgs())
	case *types.Alias:
		return v.spellInstance(t.Obj(), t.TypeArgs())
	case *types.Pointer:
		return v.spellAfter(words("*"), t.Elem())
	case *types.Slice:
		return v.spellAfter(words("[", "]"), t.Elem())
	case *types.Array:
		return v.spellAfter(words("[", strconv.FormatInt(t.Len(), 10), "]"), t.Elem())
	default:
		return nil, fmt.Errorf("leaves the pool to write the type %s; declare a name for it, and use that", v.describe(t))
	}
}

func (v *view) spellAfter(start spelling, t types.Type) (spelling, error) {
	rest, err := v.spellInferred(t)
	return slices.Concat(start, rest), err
}

func (v *view) spellInstance(name *types.TypeName, args *types.TypeList) (s spelling, err error) {
	if !name.Exported() && name.Pkg() != nil && name.Pkg() != v.types {
		return nil, fmt.Errorf("leaves the pool to write the type %s, which is not exported", v.describe(name.Type()))
	}
	s = v.spellName(name, nil)
	if args.Len() == 0 {
		return s, nil
	}
	s = append(s, words("[")...)
	for arg := range args.Types() {
		s, err = v.spellAfter(s, arg)
		if err != nil {
			return nil, err
		}
		s = append(s, words(",")...)
	}
	return append(s, words("]")...), nil
}
