package reason

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/documents/library"
	"assay/internal/documents/proof"
	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type attestInput struct {
	Questions     []string     `json:"questions" max:"100" doc:"As for doc_ask. Each is signed with its answer, working and facts."`
	FactIDs       []string     `json:"fact_ids" max:"1000"`
	Derivations   []Derivation `json:"derivations" max:"100"`
	Claims        []Claim      `json:"claims" max:"200"`
	AttestationID string       `json:"attestation_id" max:"200" doc:"Read an earlier one again, and learn if a document that it cites has been deleted."`
	library.Moment
}

type attestOutput struct {
	AttestationID string `json:"attestation_id"`
	State         string `json:"state" enum:"valid,source_deleted"`
	// DeletedDocuments are those that it cites and that have been erased, and its content with them.
	DeletedDocuments []string        `json:"deleted_documents,omitempty"`
	SHA256           string          `json:"sha256"`
	Attestation      json.RawMessage `json:"attestation,omitempty" doc:"Save it as a file for assay verify. A large one is only behind the link."`
	Download         *link.Link      `json:"download,omitempty"`
	Notice           string          `json:"notice"`
}

// attestation is a stored one.
type attestation struct {
	ID, Documents, SHA256 string
	AsOf                  verb.Day
	Signed                []byte
}

func (s *Service) attestVerb() verb.Verb {
	spec := advanced("attest", "Sign facts", access.Verify,
		"Sign answers to questions, facts, derivations and the verdicts on claims. Give the person the download link: `assay verify FILE` checks that file offline.")
	spec.Writes, spec.AllowedWhenFrozen = true, true
	return verb.New(spec, s.attest)
}

func (s *Service) attest(ctx context.Context, call *verb.Call, in attestInput) (out attestOutput, err error) {
	if given := len(in.Questions)+len(in.FactIDs)+len(in.Derivations)+len(in.Claims) > 0; given == (in.AttestationID != "") {
		return out, fault.Invalid("invalid_arguments", "Give questions, fact_ids, derivations or claims to sign, or else an attestation_id.")
	}
	r, err := Open(ctx, s.Library, call, in.Moment, "")
	if err != nil {
		return out, err
	}
	if in.AttestationID != "" {
		stored, deleted, err := s.stored(ctx, call, r.View, in.AttestationID)
		if err != nil {
			return out, err
		}
		return s.present(call, stored, deleted)
	}
	statement, err := r.statement(ctx, call, in)
	if err != nil {
		return out, err
	}
	key, err := s.Signer.Key(ctx)
	if err != nil {
		return out, err
	}
	// The documents that messages name are cited too, since their words are in the file.
	made := attestation{ID: statement.ID, Documents: "," + strings.Join(call.Quotes, ",") + ",", AsOf: call.AsOf}
	if made.Signed, err = proof.Sign(statement, key); err != nil {
		return out, err
	}
	made.SHA256 = blob.Hash(made.Signed)
	if out, err = s.present(call, made, nil); err != nil {
		return out, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (attestOutput, error) {
		var cites []int64
		for _, id := range call.Quotes {
			cites = append(cites, r.View.KnownByID(id).Seq)
		}
		if err := library.Hold(ctx, tx, call.Workspace, cites); err != nil {
			return out, err
		}
		_, err := tx.Exec(ctx, `INSERT INTO fact_attestations (id, workspace_id, documents, as_of, created_at, sha256, signed) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			made.ID, call.Workspace, made.Documents, made.AsOf, store.At(call.Now), made.SHA256, made.Signed)
		return out, err
	})
}

// statement gathers what is to be signed. It refuses a fact whose stored bytes no longer spell it.
func (r *Reasoner) statement(ctx context.Context, call *verb.Call, in attestInput) (st proof.Statement, err error) {
	st = proof.Statement{
		ID: store.NewID("att", call.Now), WorkspaceID: call.Workspace, Generation: r.View.Generation, AsOf: string(call.AsOf),
		SignedAt: store.At(call.Now), SignedFor: call.Caller.KeyID,
	}
	reader := r.View.Reader(call)
	defer reader.Close()
	var facts []library.Shown
	for _, id := range in.FactIDs {
		f, err := r.View.Fact(ctx, id)
		if err != nil {
			return st, err
		}
		facts = append(facts, reader.Show(ctx, f, "", true))
	}
	for i, question := range in.Questions {
		answer, err := r.answer(ctx, question)
		if g := AsGap(err); g != nil {
			return st, g.refusal("question_").At(fmt.Sprintf("questions[%d]", i))
		} else if err != nil {
			return st, err
		}
		st.Answers = append(st.Answers, proof.Answer{Question: question, Answer: answer.Text, Notes: answer.Notes, Proof: answer.Proof()})
		facts = append(facts, cited(ctx, reader, answer.Addresses())...)
	}
	for _, d := range in.Derivations {
		figure, err := r.work(ctx, d)
		if err != nil {
			return st, err
		}
		st.Derivations, facts = append(st.Derivations, figure.Proof()), append(facts, cited(ctx, reader, figure.Addresses())...)
	}
	verdicts, err := r.verdicts(ctx, reader, in.Claims, "")
	if err != nil {
		return st, err
	}
	for _, v := range verdicts {
		facts, v.Facts = append(facts, v.Facts...), nil
		encoded, err := verb.Marshal(v)
		if err != nil {
			return st, fmt.Errorf("encode a verdict: %w", err)
		}
		st.Claims = append(st.Claims, encoded)
	}
	for _, f := range facts {
		if !f.ByteVerified && f.Correction == nil {
			return st, fault.Conflict("receipt_mismatch", "The stored bytes of %s no longer spell its token; ingest the document again.", f.FactID)
		}
		if !slices.ContainsFunc(st.Facts, func(other library.Shown) bool { return other.FactID == f.FactID }) {
			st.Facts = append(st.Facts, f)
		}
		if d := r.View.KnownByID(f.DocumentID); !slices.ContainsFunc(st.Documents, func(other proof.Document) bool { return other.ID == d.ID }) {
			st.Documents = append(st.Documents, proof.Document{ID: d.ID, Name: d.Name, Format: d.Format, SHA256: d.SHA256, TextSHA256: d.Text})
		}
	}
	return st, nil
}

// answer works a question out by itself, so that its definitions reach no other.
func (r *Reasoner) answer(ctx context.Context, question string) (*Answer, error) {
	if utf8.RuneCountInString(question) > maxQuestionLength {
		return nil, gap(notUnderstood, "A question has up to %d characters.", maxQuestionLength)
	}
	own := New(r.call, r.View, r.Document)
	p, err := own.Plan(ctx, question, "")
	if err != nil {
		return nil, err
	}
	return own.Run(ctx, p)
}

const maxQuestionLength = 2000

// stored returns an attestation if the caller may read all that it cites, with those of its documents that have been erased.
func (s *Service) stored(ctx context.Context, call *verb.Call, view *library.View, id string) (a attestation, deleted []string, err error) {
	unknown := fault.NotFound("There is no attestation %s.", fault.Quote(id)).At("attestation_id")
	a, err = store.Get[attestation](ctx, s.DB, `SELECT id, documents, as_of, sha256, signed FROM fact_attestations WHERE id = $1 AND workspace_id = $2`, id, call.Workspace)
	if store.IsNoRows(err) || err == nil && (call.AsOf != "" && (a.AsOf == "" || a.AsOf > call.AsOf) || call.Caller.SeesOnlyDocuments() && a.Documents == ",,") {
		return a, nil, unknown
	}
	for cited := range strings.FieldsFuncSeq(a.Documents, func(r rune) bool { return r == ',' }) {
		switch d := view.KnownByID(cited); {
		case d == nil:
			return a, nil, unknown
		case d.Erased != 0:
			deleted, a.Signed = append(deleted, cited), nil
		default:
			call.Quote(cited)
		}
	}
	return a, deleted, err
}

func (s *Service) present(call *verb.Call, a attestation, deleted []string) (attestOutput, error) {
	out := attestOutput{AttestationID: a.ID, State: "source_deleted", DeletedDocuments: deleted, SHA256: a.SHA256, Notice: library.Notice}
	if a.Signed == nil {
		return out, nil
	}
	if out.State = "valid"; len(a.Signed) <= verb.PageBytes {
		out.Attestation = a.Signed
	}
	made, err := s.Links.Make(call, downloadName, downloadInput{a.ID})
	out.Download = &made
	return out, err
}

const downloadName = "download_attestation"

type downloadInput struct {
	AttestationID string `json:"attestation_id" required:"true"`
}

func (s *Service) downloadVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: downloadName, Summary: "Send an attestation of facts as a file.",
		Permission: access.Verify, Scope: access.ReadDocuments, ByLink: true, NarrowsToDocuments: true,
	}, func(ctx context.Context, call *verb.Call, in downloadInput) (downloadInput, error) {
		view, err := s.Library.Open(ctx, call, library.Moment{})
		if err != nil {
			return in, err
		}
		a, deleted, err := s.stored(ctx, call, view, in.AttestationID)
		if err != nil {
			return in, err
		}
		if a.Signed == nil {
			return in, fault.New(410, "source_deleted", "The attestation cites %s, which has been deleted, and was erased with it.", strings.Join(deleted, ", "))
		}
		call.Download = &verb.Download{Name: a.ID + ".json", ContentType: "application/json", Write: func(w io.Writer) error {
			_, err := w.Write(a.Signed)
			return err
		}}
		return in, nil
	})
}
