package rescue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
)

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize [0-9]+\n`)

// largestPointer is the limit that Git LFS sets.
const largestPointer = 1024

// saveLFS copies the objects behind the pointers that no remote has. A bundle
// holds only the pointers, and Git LFS uploads an object when its pointer is pushed.
func (repo *repository) saveLFS(ctx context.Context, b *Bundle, pushed basis) error {
	c, err := repo.walk(ctx, repo.refs, pushed)
	var pointers map[string]string
	if err == nil {
		pointers, err = repo.findPointers(ctx, c)
	}
	if err != nil {
		repo.notSaved(repo.site, "its commits could not be searched for Git LFS pointers: "+err.Error())
	}
	dir := strings.TrimSuffix(b.File, ".bundle") + ".lfs"
	for _, oid := range slices.Sorted(maps.Keys(pointers)) {
		switch err := repo.copyLFS(ctx, dir, oid); {
		case errors.Is(err, errAbsent), errors.As(err, new(refusal)):
			repo.notSaved(repo.site, "the Git LFS object of "+words.Name(pointers[oid])+" ("+words.Short(oid)+"): "+err.Error())
		case err != nil:
			return err
		default:
			b.LFS = dir
		}
	}
	if b.LFS != "" {
		repo.out.keep(dir)
	}
	return nil
}

// findPointers returns a path for each LFS object that a blob of the contents names.
func (repo *repository) findPointers(ctx context.Context, c contents) (map[string]string, error) {
	out, err := repo.git.run(ctx, lines(c.objects), "cat-file", "--batch-check=%(objecttype) %(objectsize) %(objectname) %(rest)")
	if err != nil {
		return nil, err
	}
	var small []string
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 && f[0] == "blob" {
			if size, err := strconv.Atoi(f[1]); err == nil && size < largestPointer {
				small = append(small, f[2])
			}
		}
	}
	var batch strings.Builder
	if err := repo.git.stream(ctx, strings.NewReader(lines(small)), &batch, "cat-file", "--batch=%(objectsize) %(rest)"); err != nil {
		return nil, err
	}
	pointers := map[string]string{}
	for rest := batch.String(); rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		length, rel, _ := strings.Cut(header, " ")
		size, err := strconv.Atoi(length)
		if err != nil || size >= len(body) {
			return nil, errors.New("git cat-file answered " + strconv.Quote(header))
		}
		if m := lfsPointer.FindStringSubmatch(body[:size]); m != nil {
			pointers[m[1]] = rel
		}
		rest = body[size+1:]
	}
	return pointers, nil
}

func (repo *repository) copyLFS(ctx context.Context, dir, oid string) error {
	rel := "/objects/" + oid[:2] + "/" + oid[2:4] + "/" + oid
	from, size, err := openRegular(repo.store.CommonDir + "/lfs" + rel)
	if err != nil {
		return err
	}
	defer from.Close()
	if err := repo.written.spend(size, "Git LFS object "+words.Short(oid)); err != nil {
		return err
	}
	return repo.out.write(dir+rel, func(to *os.File) error {
		sum := sha256.New()
		if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(source{ctx, from}, size)); err != nil {
			return err
		}
		if hex.EncodeToString(sum.Sum(nil)) != oid {
			return refusal("it is damaged")
		}
		return nil
	})
}
