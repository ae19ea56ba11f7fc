package rescue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/words"
)

// bundle writes and verifies the bundle of the repository's refs.
func (repo *repository) bundle(ctx context.Context) (Bundle, error) {
	b := Bundle{File: BundleFile, Repository: repo.label, Site: repo.site, Submodule: repo.store.Submodule, RestoredTo: "."}
	if repo.wipe != nil || b.Submodule != "" {
		name := repo.directories.take(repo.wishedName())
		b.File, b.RestoredTo = name+".bundle", restoredDir+name
	}
	if m, ok := repo.remote(); ok {
		b.Remote = words.Name(repo.urls[m.Name])
	}
	bases, err := repo.bases(ctx)
	if err != nil {
		return Bundle{}, err
	}
	last := bases[len(bases)-1]
	for _, on := range bases {
		err = repo.pack(ctx, &b, on)
		if !errors.As(err, new(refusal)) && !errors.As(err, new(sizeError)) {
			break
		}
	}
	if errors.As(err, new(refusal)) && ctx.Err() == nil {
		repo.dropDamaged(ctx, last)
		if len(repo.refs) == 0 {
			return Bundle{}, nil
		}
		err = repo.pack(ctx, &b, last)
	}
	if err != nil {
		return Bundle{}, err
	}
	for _, r := range repo.refs {
		b.Refs = append(b.Refs, r.Ref)
	}
	if err := repo.saveLFS(ctx, &b, last); err != nil {
		return Bundle{}, err
	}
	repo.out.keep(b.File)
	return b, nil
}

// wishedName names the bundle of a repository that is restored into a clone of its own.
func (repo *repository) wishedName() string {
	if repo.store.Submodule != "" {
		return "submodule-" + repo.store.Submodule
	}
	return "repository-" + repo.label
}

// pack writes the header itself, since git bundle create takes a shallow commit
// for one without parents, and so leaves out prerequisites that a fetch needs.
func (repo *repository) pack(ctx context.Context, b *Bundle, on basis) error {
	c, err := repo.walk(ctx, repo.refs, on)
	if err != nil {
		return err
	}
	header := []string{"# v2 git bundle"}
	if repo.git.sha256 {
		header = []string{"# v3 git bundle", "@object-format=sha256"}
	}
	for _, id := range c.prerequisites {
		header = append(header, "-"+id+" ")
	}
	var heads []string
	for _, r := range repo.refs {
		heads = append(heads, r.Object+" "+r.name)
	}
	preamble := lines(header) + lines(heads) + "\n"

	spent := repo.written
	err = repo.out.write(b.File, func(f *os.File) error {
		w := &metered{to: f, budget: &spent, what: b.File}
		_, _ = io.WriteString(w, preamble) // w keeps the error
		err := repo.git.Run(ctx, git.Call{Op: git.Pack, Input: git.Lines(c.objects), Output: w})
		if w.err == nil && err != nil {
			return refusal(err.Error())
		}
		return w.err
	})
	if err != nil {
		return err
	}
	if err := repo.verify(ctx, repo.out.path(b.File), int64(len(preamble)), heads, c); err != nil {
		return fmt.Errorf("%s failed its verification: %w", b.File, err)
	}
	b.Bytes, b.Prerequisites = spent.used-repo.written.used, append([]string{}, c.prerequisites...)
	repo.written, repo.cutOff, repo.basis = spent, c.shallow, on
	return nil
}

// verify reads a bundle back into an empty repository, where git hashes every
// object anew. That is more than git bundle verify does, which reads only the header.
func (repo *repository) verify(ctx context.Context, file string, packStart int64, heads []string, c contents) error {
	empty, err := repo.newScratch(ctx, "verify.git", repo.git.sha256)
	if err != nil {
		return err
	}
	defer os.RemoveAll(empty.GitDir)
	listed, err := empty.Text(ctx, git.Call{Op: git.ListBundle, Revisions: []string{file}})
	if err != nil {
		return err
	}
	if listed+"\n" != lines(heads) {
		return errors.New("git finds other refs in it than were written")
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Seek(packStart, io.SeekStart); err != nil {
		return err
	}
	if err := empty.Run(ctx, git.Call{Op: git.IndexPack, Input: f}); err != nil {
		return err
	}
	found, err := empty.Describe(ctx, c.ids())
	missing := slices.DeleteFunc(found, func(o git.Object) bool { return o.Type != "" })
	if len(missing) > 0 {
		return errors.New("it lacks " + words.Count(len(missing), "object"))
	}
	return err
}
