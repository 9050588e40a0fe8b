package spec

// example is the smallest spec worth running.
const example = `{"name":"golden-cross","universe":["AAPL"],"signals":{"enter_long":"close > sma(close, 200)","exit_long":"close < sma(close, 200)"}}`

type object = map[string]any

// Schema returns the JSON Schema of a spec, for editors and for models. It
// describes the usual spelling; Parse also takes looser ones and checks more.
func Schema() map[string]any {
	schema := objectSchema(defaults().fields())
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"] = "StrategySpec " + Version
	schema["required"] = []string{"name"}
	schema["oneOf"] = []object{
		{"required": []string{"universe", "signals"}},
		{"required": []string{"universe", "rank"}},
		{"required": []string{"allocate"}},
	}
	return schema
}

func objectSchema(fields []field) object {
	properties := object{}
	for _, f := range fields {
		property := f.schema()
		property["description"] = f.doc
		properties[f.name] = property
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}
