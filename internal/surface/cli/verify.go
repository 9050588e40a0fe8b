package cli

import (
	"archive/zip"
	"context"
	"crypto/ed25519"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assay/internal/research/backtest/bundle"
)

func (p *program) verifyCommand() *cobra.Command {
	var signers []string
	cmd := &cobra.Command{
		Use:   "verify DIR|ZIP",
		Short: "Check that a backtest's files are as they were signed",
		Long: "Check a backtest's eight files against their hashes and signature, without a server.\n" +
			"It succeeds only for a bundle signed by this install, or by a key given with --signer.",
		Example: "  assay verify result",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.verify(cmd.Context(), args[0], signers) },
	}
	cmd.Flags().StringSliceVar(&signers, "signer", nil, "another install's public `KEY` to trust, in hexadecimal")
	return cmd
}

func (p *program) verify(ctx context.Context, path string, signers []string) error {
	var trusted []ed25519.PublicKey
	for _, signer := range signers {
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
	folder := os.DirFS(path)
	if !info.IsDir() {
		archive, err := zip.OpenReader(path)
		if err != nil {
			return fmt.Errorf("%s is neither a bundle's folder nor its zip: %w", path, err)
		}
		defer archive.Close()
		folder = archive
	}

	whose := "the key given"
	manifest, err := bundle.Verify(folder, func(key ed25519.PublicKey) (bool, error) {
		// The data directory is opened last, so that checking someone else's bundle creates none.
		if slices.ContainsFunc(trusted, func(k ed25519.PublicKey) bool { return k.Equal(key) }) {
			return true, nil
		}
		install, err := p.open(ctx)
		if err != nil {
			return false, err
		}
		whose = "this install"
		own, err := install.Signer().PublicKey(ctx)
		return key.Equal(own), err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(p.out, "Verified: all eight files are as %s signed them.\n\n", whose)
	return p.table([][]string{
		{"Run", manifest.RunID},
		{"Verdict", string(manifest.Verdict)},
		{"Result hash", manifest.ResultHash},
		{"Signer", manifest.PublicKey},
	})
}
