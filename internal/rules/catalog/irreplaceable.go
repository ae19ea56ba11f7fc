package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/version"
)

// A Kind says in a few words what a listed file is. It is empty for any other file.
type Kind string

// The kinds of listed files.
const (
	Key         Kind = "private key or keystore"
	Terraform   Kind = "Terraform state or variables"
	Database    Kind = "database"
	Env         Kind = ".env file"
	Shelf       Kind = "editor's shelf"
	DVCCache    Kind = "DVC's cache"
	Credentials Kind = "credentials"
)

// A listed row names files of one kind, in lower case.
type listed struct {
	since version.Version
	kind  Kind
	// names are patterns for a file's own name, and except those that do not count.
	names, except []string
	// paths are runs of whole components, anywhere in a file's path.
	paths []string
}

var irreplaceable = []listed{
	{since: 2, kind: Key, names: []string{
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*-keypair.json",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk",
	}, except: []string{"cacert.pem"}},
	{since: 2, kind: Terraform, names: []string{"*.tfstate", "*.tfstate.backup", "terraform.tfstate.*", "*.tfvars", "*.tfvars.json"}},
	{since: 2, kind: Database, names: []string{
		"*.sqlite", "*.sqlite3", "*.db", "*.sqlite-wal", "*.sqlite3-wal", "*.db-wal", "*.duckdb", "*.mdf", "*.rdb",
	}, except: []string{"thumbs.db"}},
	{since: 2, kind: Env, names: []string{".env", ".env.*", "*.env"}, except: []string{"*.example", "*.sample", "*.template", "*.dist"}},
	{since: 2, kind: Shelf, paths: []string{".idea/shelf", ".history"}},
	{since: 2, kind: DVCCache, paths: []string{".dvc/cache"}},
}

// credentials can be issued again, so they are not irreplaceable. They are secret all the same.
var credentials = []listed{
	{since: 2, kind: Credentials, names: []string{
		".netrc", "_netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass", ".my.cnf", ".htpasswd", ".dockercfg", ".s3cfg",
		".vault-token", ".envrc", ".dev.vars", "credentials", "credentials.json", "credentials.toml", ".credentials.json",
		"kubeconfig", "*.kubeconfig", "service-account*.json", "client_secret*.json",
		"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
	}, paths: []string{".ssh", ".gnupg", ".aws", ".kube/config", ".docker/config.json", ".config/gh/hosts.yml", ".config/gcloud"}},
}

// Irreplaceable says what the file at a slash-separated path is, if it is on the
// built-in list of what is never disposable.
func Irreplaceable(v version.Version, file string) Kind { return lookUp(irreplaceable, v, file) }

// LikelySecret says what a file is, if its name alone says that it must not be
// published: all that is irreplaceable, and credential files.
func LikelySecret(v version.Version, file string) Kind {
	if kind := Irreplaceable(v, file); kind != "" {
		return kind
	}
	return lookUp(credentials, v, file)
}

func lookUp(rows []listed, v version.Version, file string) Kind {
	file = strings.ToLower(file)
	name, whole := path.Base(file), "/"+file+"/"
	inPath := func(run string) bool { return strings.Contains(whole, "/"+run+"/") }
	for _, row := range rows {
		named := matchesAny(row.names, name) && !matchesAny(row.except, name)
		if row.since <= v && (named || slices.ContainsFunc(row.paths, inPath)) {
			return row.kind
		}
	}
	return ""
}
