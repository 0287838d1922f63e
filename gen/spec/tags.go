package spec

import (
	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/internal/kinds"
)

// tagKinds is the YAML tags that a spec can use, with the kind of node that each describes.
var tagKinds = map[string]yaml.Kind{
	"!!map": yaml.MappingNode, "!!seq": yaml.SequenceNode,
	"!!str": yaml.ScalarNode, "!!int": yaml.ScalarNode, "!!float": yaml.ScalarNode,
	"!!bool": yaml.ScalarNode, "!!null": yaml.ScalarNode, "!!merge": yaml.ScalarNode,
}

// checkTag refuses a tag that asks for a meaning that the parser would not give the node.
func (r *parser) checkTag(n *yaml.Node) {
	if n.Style&yaml.TaggedStyle == 0 {
		return
	}
	kind, known := tagKinds[n.Tag]
	switch {
	case !known:
		r.fault(n, "unknown tag %q; remove it, and write the value itself", kinds.Clip(n.Tag))
	case kind != n.Kind || kind == yaml.ScalarNode && !fitsTag(n):
		r.fault(n, "the tag %s does not fit its value; remove it", n.Tag)
	}
}

func fitsTag(scalar *yaml.Node) bool {
	switch scalar.Tag {
	case "!!bool": // the library knows only true and false
		_, err := kinds.Bool.Parse(scalar.Value)
		return err == nil
	case "!!merge":
		return scalar.Value == "<<"
	default:
		return scalar.Decode(new(any)) == nil
	}
}
