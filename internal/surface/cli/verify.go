package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/research/backtest"
	"assay/internal/research/backtest/bundle"
	"assay/internal/research/backtest/figure"
)

type verifyFlags struct {
	signers, documents []string
	rerun              bool
}

func (p *program) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify DIR|ZIP | ATTESTATION [DOCUMENT...]",
		Short: "Check that a backtest's files, or attested facts, are as they were signed",
		Long: "Check a backtest's eight files against their hashes and signature, without a server.\n" +
			"Or check the file of doc_attest, and the receipts of its facts in any documents named after it.\n" +
			"It succeeds only for what was signed by this install, or by a key given with --signer.\n" +
			"With --rerun, the install that made the run, or the server at ASSAY_URL, computes it again from its stored data.",
		Example: "  assay verify result\n  assay verify result --rerun\n  assay verify attestation.json 10-K.pdf",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.documents = args[1:]
			return p.verify(cmd.Context(), args[0], &f)
		},
	}
	cmd.Flags().StringSliceVar(&f.signers, "signer", nil, "another install's public `KEY` to trust, in hexadecimal")
	cmd.Flags().BoolVar(&f.rerun, "rerun", false, "compute the run again, and compare its result_hash")
	return cmd
}

// verify checks a bundle or an attestation. Nil flags are the defaults.
func (p *program) verify(ctx context.Context, path string, f *verifyFlags) error {
	f = cmp.Or(f, &verifyFlags{})
	var trusted []ed25519.PublicKey
	for _, signer := range f.signers {
		key, err := bundle.ParseKey(signer)
		if err != nil {
			return fmt.Errorf("--signer: %w", err)
		}
		trusted = append(trusted, key)
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if attestation, ok := attestationAt(path); ok {
		return p.verifyFacts(ctx, attestation, f.documents, trusted)
	} else if len(f.documents) > 0 {
		return fmt.Errorf("%s is not an attestation of facts, and a bundle is checked by itself", path)
	}
	folder := os.DirFS(path)
	if !info.IsDir() {
		archive, err := zip.OpenReader(path)
		if err != nil {
			return fmt.Errorf("%s is neither a bundle's folder or zip nor an attestation of facts: %w", path, err)
		}
		defer archive.Close()
		folder = archive
	}

	whose := "the key given"
	manifest, err := bundle.Verify(folder, func(key ed25519.PublicKey, runID string) (bool, error) {
		// The data directory is opened last, so that checking someone else's bundle creates none.
		if slices.ContainsFunc(trusted, func(k ed25519.PublicKey) bool { return k.Equal(key) }) {
			return true, nil
		}
		if f.rerun && p.Remote != nil {
			// A server that is trusted to compute the run again is trusted to name its own key.
			whose = "the server"
			listing, err := p.listFiles(ctx, runID)
			return err == nil && listing.PublicKey == hex.EncodeToString(key), err
		}
		whose = "this install"
		own, err := p.ownKey(ctx)
		return key.Equal(own), err
	})
	if err != nil {
		return err
	}
	also := ""
	if f.rerun {
		if err := p.rerun(ctx, manifest); err != nil {
			return err
		}
		also = ", and the stored data gives the same result again"
	}
	fmt.Fprintf(p.out, "Verified: all eight files are as %s signed them%s.\n\n", whose, also)
	return p.table([][]string{
		{"Run", manifest.RunID},
		{"Verdict", string(manifest.Verdict)},
		{"Trials", figure.Whole(float64(manifest.Trials))},
		{"Result hash", manifest.ResultHash},
		{"Signer", manifest.PublicKey},
	})
}

// rerun has a bundle's run computed again, and fails unless it gives the hash that was signed.
func (p *program) rerun(ctx context.Context, manifest *bundle.Manifest) error {
	var again backtest.Rerun
	if err := p.callInto(ctx, request{verb: "verify_run", arguments: map[string]string{"run_id": manifest.RunID}}, &again); err != nil {
		return fmt.Errorf("the files are as signed, but --rerun needs the install and workspace that made them: %w", err)
	}
	if again.ResultHash != manifest.ResultHash {
		return fmt.Errorf("the files are as signed, but the result differs: engine %s signed %s, and engine %s now computes %s",
			manifest.EngineVersion, manifest.ResultHash, again.EngineVersion, again.ResultHash)
	}
	return nil
}
