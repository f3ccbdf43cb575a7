package onnx

import (
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// The field numbers of onnx.proto. Writing them directly spares the command
// the start-up cost of generated types.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata = 1, 2, 7, 8, 14
	opsetVersion, entryKey, entryValue                                   = 2, 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput      = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeName, nodeKind, nodeAttribute             = 1, 2, 3, 4, 5
	attrName, attrFloat, attrInt, attrText, attrGraph, attrInts          = 1, 2, 3, 4, 6, 8
	attrType, isFloat, isInt, isText, isGraph, isInts                    = 20, 1, 2, 3, 5, 7
	tensorDims, tensorType, tensorName, tensorRaw                        = 1, 2, 8, 9
	infoName, infoType, typeTensor, typeElement, typeShape               = 1, 2, 1, 1, 2
	shapeDim, dimValue, dimName                                          = 1, 1, 2
)

// A message is an encoded protocol buffer. Its methods append a field.
type message []byte

func (m message) int(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) float(field protowire.Number, x float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(x))
}

func (m message) bytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

func (m message) text(field protowire.Number, s string) message {
	return m.bytes(field, []byte(strings.ToValidUTF8(s, "\uFFFD")))
}

// tensor is x's TensorProto.
func (x Value) tensor(shape []int, raw []byte) (m message) {
	for _, n := range shape {
		m = m.int(tensorDims, n)
	}
	return m.int(tensorType, int(x.of)).text(tensorName, x.name).bytes(tensorRaw, raw)
}

// info is x's ValueInfoProto.
func (x Value) info(shape []any, shaped bool) message {
	var dims message
	for _, length := range shape {
		var dim message
		if name, ok := length.(string); ok {
			dim = dim.text(dimName, name)
		} else if length != nil {
			dim = dim.int(dimValue, length.(int))
		}
		dims = dims.bytes(shapeDim, dim)
	}
	tensor := message{}.int(typeElement, int(x.of))
	if shaped {
		tensor = tensor.bytes(typeShape, dims)
	}
	return message{}.text(infoName, x.name).bytes(infoType, message{}.bytes(typeTensor, tensor))
}

// An Attribute is a setting of an operator.
type Attribute struct{ encoded message }

// Attr returns an attribute whose value is an int, []int, float32, float64 or string.
func Attr(name string, value any) Attribute {
	m := message{}.text(attrName, name)
	switch v := value.(type) {
	case int:
		m = m.int(attrType, isInt).int(attrInt, v)
	case []int:
		m = m.int(attrType, isInts)
		for _, n := range v {
			m = m.int(attrInts, n)
		}
	case float32:
		m = m.int(attrType, isFloat).float(attrFloat, v)
	case float64:
		return Attr(name, float32(v))
	case string:
		m = m.int(attrType, isText).text(attrText, v)
	case message:
		m = m.int(attrType, isGraph).bytes(attrGraph, v)
	default:
		panic(fmt.Sprintf("onnx: attribute %s cannot be a %T", name, value))
	}
	return Attribute{m}
}

// node adds an operator, whose arguments are as in [Value.Op].
func (g *Graph) node(kind string, outputs []Value, first Value, args ...any) {
	m := message{}.text(nodeKind, kind).text(nodeName, outputs[0].name).text(nodeInput, g.use(first))
	for _, arg := range args {
		switch arg := arg.(type) {
		case Attribute:
			m = m.bytes(nodeAttribute, arg.encoded)
		case nil:
			m = m.text(nodeInput, "")
		case []int:
			m = m.text(nodeInput, g.use(Const(g, Int64, arg, len(arg))))
		default:
			m = m.text(nodeInput, g.use(g.Of(first.of, arg)))
		}
	}
	for _, y := range outputs {
		m = m.text(nodeOutput, y.name)
	}
	g.body = g.body.bytes(graphNode, m)
}
