package proof

import (
	"crypto/ed25519"
	"encoding/json"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
)

// MaxBytes bounds an attestation's file.
const MaxBytes = 64 << 20

func broken(format string, args ...any) error {
	return fault.Invalid("verification_failed", format, args...)
}

// Find returns the attestation in a file, which may be the whole reply of doc_attest, and false if it holds none.
func Find(file []byte) (Attestation, bool) {
	var outer struct {
		Attestation
		Inner *Attestation `json:"attestation"`
	}
	if json.Unmarshal(file, &outer) == nil && outer.Inner != nil {
		outer.Attestation = *outer.Inner
	}
	return outer.Attestation, outer.Format == Format
}

// Check verifies the signature against the attestation's own key, and works each derivation out again.
// Whose key that is, is for the caller to establish.
func (a Attestation) Check() (st Statement, err error) {
	message, err := signed(a.Statement)
	if err != nil || len(a.PublicKey) != ed25519.PublicKeySize || !ed25519.Verify(a.PublicKey, message, a.Signature) {
		return st, broken("The signature does not match: the attestation has been changed.")
	}
	if err := json.Unmarshal(a.Statement, &st); err != nil {
		return st, broken("The statement cannot be read: %s.", err)
	}
	steps := slices.Clone(st.Derivations)
	for _, answer := range st.Answers {
		steps = append(steps, answer.Proof)
	}
	for _, step := range steps {
		if _, err := st.recompute(step); err != nil {
			return st, err
		}
	}
	return st, nil
}

func (st *Statement) recompute(step Step) (q exact.Quantity, err error) {
	if step.Formula == "" {
		i := slices.IndexFunc(st.Facts, func(f library.Shown) bool { return f.FactID == step.FactID })
		if i < 0 {
			return q, broken("A derivation uses %s, which is not among the facts.", fault.Quote(step.FactID))
		}
		value, ok := exact.Parse(st.Facts[i].Value)
		if !ok {
			return q, broken("The value of %s is not a number.", fault.Quote(step.FactID))
		}
		if q = (exact.Quantity{Value: value, Unit: exact.UnitOf(step.Unit)}); step.Negated {
			value.Neg(value)
		}
	} else {
		formula, err := exact.Compile(step.Formula)
		if err != nil {
			return q, err
		}
		q, err = formula.Evaluate(func(name string, back int) (exact.Quantity, error) {
			return st.recompute(step.Inputs[InputName(name, back)])
		})
		if err != nil {
			return q, err
		}
	}
	if got := exact.String(q.Value); got != step.Value {
		return q, broken("%s gives %s, and the attestation says %s.", fault.Quote(step.Formula+step.FactID), got, fault.Quote(step.Value))
	}
	return q, nil
}

// Cites reports whether a document is one of the statement's.
func (st *Statement) Cites(read *extract.Document) bool {
	return st.place(blob.Hash(read.Original)) >= 0
}

func (st *Statement) place(hash string) int {
	return slices.IndexFunc(st.Documents, func(d Document) bool { return d.SHA256 == hash })
}

// CheckReceipts compares the tokens of the facts that cite a document with its bytes, and adds their ids to checked.
func (st *Statement) CheckReceipts(name string, read *extract.Document, checked map[string]bool) error {
	hash := blob.Hash(read.Original)
	at := st.place(hash)
	if at < 0 {
		return broken("%s is not a document that the attestation cites, or it has been changed.", name)
	}
	text := read.Original
	if d := st.Documents[at]; d.TextSHA256 != hash {
		if text = read.Stored; blob.Hash(text) != d.TextSHA256 {
			return broken("%s is the cited file, but this version of Assay reads other text from it; check it with the version on its receipts.", name)
		}
	}
	for _, f := range st.Facts {
		if f.Full == nil || f.Receipt.SHA256 != hash {
			continue
		}
		from, length := f.Receipt.Offset, f.Receipt.Length
		if from < 0 || length < 0 || from > len(text) || length > len(text)-from || extract.Plain(st.Documents[at].Format, text[from:from+length]) != f.ValueToken {
			return broken("The receipt of %s does not spell %s in %s.", fault.Quote(f.FactID), fault.Quote(f.ValueToken), name)
		}
		checked[f.FactID] = true
	}
	return nil
}
