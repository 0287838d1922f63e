// Package kinds is the one table of the kinds of pool and of their config fields. The core,
// [executor.Settings], the spec's parser and schema, the generator and the harness all read it.
//
// The tables are [All] and [Fields]. A field's entry gives it a spec key, a place in the
// schema and in the generated config structs, a default and a key in Settings. What the
// field does is the business of package core, whose config has a field of the same name.
//
// Generated pools depend on this package, so it must import no other module.
package kinds
